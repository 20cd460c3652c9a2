import engine::dispatch::element_index;

struct Particle {
    position: vec3f,
    steps: u32,
    velocity: vec3f,
}

struct Frame {
    // Which particle of the whole array this buffer starts with.
    first: u32,
    delta: f32,
}

@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var<uniform> frame: Frame;

const WORKGROUP_SIZE = 64u;

fn random(index: u32, stream: u32) -> f32 {
    var bits = (index * 4u + stream) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return f32(bits >> 8u) / 16777216.0;
}

fn pull(position: vec3f) -> vec3f {
    return -position / (dot(position, position) + 0.05);
}

// In a circular orbit, on one of two spiral arms.
fn born(index: u32) -> Particle {
    let radius = 0.05 + 2.4 * pow(random(index, 0u), 1.3);
    let spread = random(index, 1u) * 2.0 - 1.0;
    let angle = 3.14159 * f32(index % 2u) - 2.5 * radius + 1.57 * spread * spread * spread;
    let outward = vec3f(cos(angle), 0.0, sin(angle));
    let position = outward * radius + vec3f(0.0, (random(index, 2u) - random(index, 3u)) * 0.12, 0.0);
    return Particle(position, 0u, cross(outward, vec3f(0.0, 1.0, 0.0)) * sqrt(length(pull(position)) * radius));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn simulate(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) local_index: u32,
) {
    let index = element_index(workgroup, workgroups, local_index, WORKGROUP_SIZE);
    if index >= arrayLength(&particles) {
        return;
    }
    var particle = particles[index];
    if particle.steps == 0u {
        particle = born(frame.first + index);
    }
    particle.velocity += pull(particle.position) * frame.delta;
    particle.position += particle.velocity * frame.delta;
    particle.steps += 1u;
    particles[index] = particle;
}
