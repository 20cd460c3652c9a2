// Floats that are 16 bits wide where the device was granted `shader-f16`, and 32 bits elsewhere. Fill a buffer
// of them with `Layout::pack`, which follows the variant.

@if(f16) enable f16;

@if(f16) alias real = f16;
@else alias real = f32;

alias real2 = vec2<real>;
alias real3 = vec3<real>;
alias real4 = vec4<real>;
