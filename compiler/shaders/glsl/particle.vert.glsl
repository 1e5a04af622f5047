// A particle is a closed form of its seed and its age. engine/renderer/reference/particles.py says the same.
layout(location = 0) in vec4 to_x;  // The rows of its emitter's matrix.
layout(location = 1) in vec4 to_y;
layout(location = 2) in vec4 to_z;
layout(location = 3) in vec4 birth;  // Its age, its seed and its look.
layout(std140) uniform Particles {
    vec2 seen;  // The nearest and the furthest depth.
    vec4 looks[LOOK_ROWS];
} particles;
out vec2 v_texel;
flat out vec4 v_rect;
flat out vec4 v_tint;
flat out ivec2 v_cell;
#if FOG
out float v_depth;
#endif

const float TURN = 6.2831853;
uint state;

// PCG's RXS-M-XS, from 0 up to 1.
float chance() {
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return float(((word >> 22u) ^ word) >> 8u) / 16777216.0;
}

float within(vec2 range) {
    return mix(range.x, range.y, chance());
}

vec4 row(int number) {
    return particles.looks[int(birth.z) * LOOK_SIZE + number];
}

vec3 in_shape(int shape, vec2 around) {
    float a = chance();
    float b = chance();
    float c = chance();
    if (shape < 2) return 2.0 * vec3(a, b, c) - 1.0;
    if (shape > 2) return vec3(around.x, 0.0, around.y) * (shape == 3 ? sqrt(a) : 1.0);
    float y = 1.0 - 2.0 * b;
    return vec3(around * sqrt(1.0 - y * y), y).xzy * pow(a + 1e-9, 1.0 / 3.0);
}

void main() {
    state = uint(birth.y) * 2654435769u;
    state ^= state >> 15u;
    float age = birth.x;
    float lived = age / within(row(LOOK_LIFE).xy);
    float heading = TURN * chance();
    vec2 around = vec2(cos(heading), sin(heading));  // Its start shares this with its way, so a ring opens outward.
    vec3 start = row(LOOK_EXTENT).xyz * in_shape(int(row(LOOK_EXTENT).w), around);
    float along = within(cos(row(LOOK_SPEED).zw));
    vec3 axis = row(LOOK_AXIS).xyz;
    vec3 side = row(LOOK_SIDE).xyz;
    vec3 way = axis * along + (side * around.x + cross(side, axis) * around.y) * sqrt(max(1.0 - along * along, 0.0));
    mat3x4 to_world = mat3x4(to_x, to_y, to_z);
    vec3 launch = vec4(way * within(row(LOOK_SPEED).xy), 0.0) * to_world;

    // The seconds of its first speed that it has covered, and their integral. A series spares a small drag's digits.
    float drag = row(LOOK_AXIS).w;
    float k = drag * age;
    float glide = k < 0.1 ? age * (1.0 - k / 2.0 + k * k / 6.0) : (1.0 - exp(-k)) / drag;
    float fall = k < 0.1 ? age * age * (0.5 - k / 6.0 + k * k / 24.0) : (age - glide) / drag;
    vec3 gravity = row(LOOK_GRAVITY).xyz;
    vec4 centre = frame.view * vec4(vec4(start, 1.0) * to_world + launch * glide + gravity * fall, 1.0);

    vec4 counts = row(LOOK_COUNTS);
    vec2 keys = min(lived, 1.0) * (counts.xy - 1.0);
    ivec2 key = min(ivec2(keys), 2);
    keys -= vec2(key);
    vec4 sizes = row(LOOK_SIZES);
    float size = mix(sizes[key.x], sizes[key.x + 1], keys.x) * length(vec3(to_x.y, to_y.y, to_z.y));
    size *= 1.0 - row(LOOK_GRAVITY).w * chance();
    v_tint = mix(row(LOOK_COLORS + key.y), row(LOOK_COLORS + key.y + 1), keys.y);
    v_tint *= row(LOOK_PALETTE + int(chance() * counts.z));

    vec4 sheet = row(LOOK_GRID);
    vec2 sides = vec2(sheet.w, 1.0) * size;
    float angle = within(row(LOOK_LIFE).zw);
    angle += age * within(row(LOOK_SPIN).xy);
    vec2 up = vec2(-sin(angle), cos(angle));
    float stretch = row(LOOK_SIDE).w;
    vec2 streak = stretch * (frame.view * vec4(launch * exp(-k) + gravity * glide, 0.0)).xy;
    if (length(streak) > 1e-6) up = normalize(streak);
    sides.y += length(streak);
    sides.x *= cos(age * within(row(LOOK_SPIN).zw));

    vec2 part = vec2((0x32 >> gl_VertexID) & 1, (0x2C >> gl_VertexID) & 1);
    vec2 offset = (part - 0.5) * sides;
    gl_Position = frame.projection * (centre + vec4(offset.x * vec2(up.y, -up.x) + offset.y * up, 0.0, 0.0));
    // The camera's depth is fitted to the rest of the scene, so what lies outside that is before or behind it all.
    gl_Position.z = clamp(gl_Position.z, -0.999999 * gl_Position.w, 0.999999 * gl_Position.w);
    if (lived >= 1.0 || -centre.z < particles.seen.x || -centre.z > particles.seen.y) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);

    int shown = int(min(lived, 0.99999) * sheet.x * sheet.y);
    v_rect = row(LOOK_RECT);
    v_rect.xy += v_rect.zw * vec2(shown % int(sheet.x), shown / int(sheet.x));
    v_texel = vec2(part.x, 1.0 - part.y) * v_rect.zw;
    v_cell = ivec2(sheet.z, counts.w);
#if FOG
    v_depth = -centre.z;
#endif
}
