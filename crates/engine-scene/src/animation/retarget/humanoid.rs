//! The parts of a human skeleton, by the names that Mixamo, VRM, VRoid and KayKit give them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Hips,
    Spine,
    Chest,
    UpperChest,
    Neck,
    Head,
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
    /// A finger's joint, counted from 1 at the hand.
    Knuckle(Finger, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct HumanJoint {
    pub(super) part: Part,
    pub(super) side: Option<Side>,
}

impl HumanJoint {
    /// The joint of a name that has only lower-case letters and digits.
    pub(super) fn named(name: &str) -> Option<Self> {
        // VRoid's names start with `J_Bip_`, and then `C`, `L` or `R`.
        if let Some(part) = of_trunk(name.strip_prefix("jbipc").unwrap_or(name)) {
            return Some(Self { part, side: None });
        }
        [(Side::Left, "left", "jbipl", 'l'), (Side::Right, "right", "jbipr", 'r')].into_iter().find_map(
            |(side, word, vroid, letter)| {
                let bare =
                    name.strip_prefix(word).or(name.strip_prefix(vroid)).or(name.strip_suffix(letter))?;
                Some(Self { part: of_limb(bare)?, side: Some(side) })
            },
        )
    }

    /// For a hand or a foot: the two joints above it, the lower first.
    pub(super) fn limb(self) -> Option<[Self; 2]> {
        let parts = match self.part {
            Part::Hand => [Part::LowerArm, Part::UpperArm],
            Part::Foot => [Part::LowerLeg, Part::UpperLeg],
            _ => return None,
        };
        Some(parts.map(|part| Self { part, ..self }))
    }
}

fn of_trunk(name: &str) -> Option<Part> {
    Some(match name {
        "hips" => Part::Hips,
        "spine" => Part::Spine,
        "spine1" | "chest" => Part::Chest,
        "spine2" | "upperchest" => Part::UpperChest,
        "neck" => Part::Neck,
        "head" => Part::Head,
        _ => return None,
    })
}

fn of_limb(name: &str) -> Option<Part> {
    Some(match name {
        "shoulder" => Part::Shoulder,
        "arm" | "upperarm" => Part::UpperArm,
        "forearm" | "lowerarm" => Part::LowerArm,
        "hand" => Part::Hand,
        "upleg" | "upperleg" => Part::UpperLeg,
        "leg" | "lowerleg" => Part::LowerLeg,
        "foot" => Part::Foot,
        "toebase" | "toes" => Part::Toes,
        _ => return of_finger(name.strip_prefix("hand").unwrap_or(name)),
    })
}

fn of_finger(name: &str) -> Option<Part> {
    use Finger::*;
    let fingers = [
        ("thumb", Thumb),
        ("index", Index),
        ("middle", Middle),
        ("ring", Ring),
        ("little", Little),
        ("pinky", Little),
    ];
    let (finger, joint) =
        fingers.into_iter().find_map(|(word, finger)| Some((finger, name.strip_prefix(word)?)))?;
    // A thumb's names are those of VRM 1.0.
    let number = match (joint, finger) {
        ("1" | "metacarpal", _) => 1,
        ("2" | "intermediate", _) | ("proximal", Thumb) => 2,
        ("proximal", _) => 1,
        ("3" | "distal", _) => 3,
        _ => return None,
    };
    Some(Part::Knuckle(finger, number))
}
