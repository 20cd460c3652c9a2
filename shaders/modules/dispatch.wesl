// The element of this invocation under `dispatch_elements`. The first three arguments are the built-ins
// `workgroup_id`, `num_workgroups` and `local_invocation_index`; the last is the invocations in a workgroup.
fn element_index(workgroup: vec3u, workgroups: vec3u, local_index: u32, workgroup_size: u32) -> u32 {
    return (workgroup.y * workgroups.x + workgroup.x) * workgroup_size + local_index;
}
