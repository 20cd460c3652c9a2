//! Compares a variant's reflection with what naga finds in its text.

use std::collections::BTreeSet;

use engine_core::wgsl::{Binding, TypeLayout, Variant};
use naga::{ArraySize, Handle, Module, Type, TypeInner, valid};

fn assert_layout(module: &Module, ty: Handle<Type>, layout: &TypeLayout) {
    let inner = &module.types[ty].inner;
    assert_eq!(layout.size(), inner.size(module.to_ctx()), "{inner:?}");
    match (inner, layout) {
        (TypeInner::Struct { members: theirs, .. }, TypeLayout::Struct { members, .. }) => {
            assert_eq!(theirs.len(), members.len());
            for (their, member) in theirs.iter().zip(members) {
                assert_eq!((their.name.as_ref(), their.offset), (Some(&member.name), member.offset));
                assert_layout(module, their.ty, &member.layout);
            }
        }
        (
            TypeInner::Array { base, size, stride: their_stride },
            TypeLayout::Repeated { element, stride, count },
        ) => {
            assert_eq!((their_stride, *size == ArraySize::Dynamic), (stride, count.is_none()));
            assert_layout(module, *base, element);
        }
        (TypeInner::Struct { .. } | TypeInner::Array { .. }, _) => panic!("{inner:?} is no {layout:?}"),
        _ => {}
    }
}

#[track_caller]
pub(crate) fn assert_agrees_with_naga(variant: &Variant) {
    let module = naga::front::wgsl::parse_str(&variant.wgsl).unwrap();
    let info = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all())
        .validate(&module)
        .unwrap();
    let is_chosen = |name: &str| variant.entry_points.iter().any(|entry| entry.name == name);
    let chosen = (0..module.entry_points.len()).filter(|&index| is_chosen(&module.entry_points[index].name));
    let entries = Vec::from_iter(chosen.map(|index| info.get_entry_point(index)));
    let sampled =
        BTreeSet::from_iter(entries.iter().flat_map(|entry| &entry.sampling_set).map(|pair| pair.image));
    for (handle, variable) in module.global_variables.iter() {
        let is_there = |binding: &&Binding| {
            variable
                .binding
                .is_some_and(|slot| (binding.group, binding.binding) == (slot.group, slot.binding))
        };
        let Some(binding) = variant.bindings.iter().find(is_there) else {
            let is_used = entries.iter().any(|entry| !entry[handle].is_empty());
            assert!(variable.binding.is_none() || !is_used, "{variable:?} is not bound");
            continue;
        };
        match module.types[variable.ty].inner {
            TypeInner::Image {
                class: naga::ImageClass::Sampled { .. } | naga::ImageClass::Depth { .. },
                ..
            } => {
                assert_eq!(binding.is_only_loaded, !sampled.contains(&handle), "{}", binding.name);
            }
            TypeInner::Image { .. } | TypeInner::Sampler { .. } => assert_eq!(binding.layout, None),
            _ => assert_layout(&module, variable.ty, binding.layout.as_ref().unwrap()),
        }
    }
}
