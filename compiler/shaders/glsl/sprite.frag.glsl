in vec2 v_texel;
flat in vec4 v_rect;
flat in vec4 v_tint;
flat in ivec2 v_cell;
#if FOG
in float v_depth;
#endif
layout(location = 0) out vec4 color;

// A rectangle with round corners, or only a ring along its edge. It fades within its quad, which would clip any more.
float rounded(float reach) {
    vec2 beyond = abs(v_texel - 0.5 * v_rect.zw) - 0.5 * v_rect.zw + v_rect.x;
    float inside = v_rect.x - length(max(beyond, 0.0)) - min(max(beyond.x, beyond.y), 0.0);
    float hole = v_rect.y > 0.0 ? clamp((inside - v_rect.y) / reach, 0.0, 1.0) : 0.0;
    return clamp(inside / reach, 0.0, 1.0) - hole;
}

vec4 inked(int ink) {
    float reach = max(max(length(dFdx(v_texel)), length(dFdy(v_texel))), 1e-6);
    if (ink == INK_PLAIN) return vec4(1.0);
    if (ink == INK_ROUNDED) return vec4(1.0, 1.0, 1.0, rounded(reach));
#if PARTICLES
    vec2 out_by = abs(2.0 * v_texel - 1.0);
    if (ink == INK_SOFT) return vec4(1.0, 1.0, 1.0, 1.0 - smoothstep(0.0, 1.0, length(out_by)));
    if (ink == INK_STAR) return vec4(1.0, 1.0, 1.0, clamp(4.0 * (1.0 - sqrt(out_by.x) - sqrt(out_by.y)), 0.0, 1.0));
#endif
    // A little sharper than a mesh's textures, and more so for a glyph, whose thin strokes a mip would lose.
    float level = clamp(log2(reach) - (ink >= INK_GLYPH ? 1.5 : 0.5), 0.0, float(PAGE_LEVELS - 1));
    vec2 texel = ink == INK_NEAREST && level == 0.0 ? floor(v_texel) + 0.5 : v_texel;
    float margin = 0.5 * exp2(ceil(level));  // The filter reaches no other cell from here.
    vec4 value = paged(v_cell.x, v_rect.xy + max(min(texel, v_rect.zw - margin), margin), level);
    if (ink < INK_GLYPH) return value;
    float inside = (value[ink - INK_GLYPH] - 0.5) * max(float(2 * GLYPH_SPREAD) / reach, 1.0);  // In pixels.
    return vec4(1.0, 1.0, 1.0, clamp(0.5 + inside, 0.0, 1.0));
}

void main() {
    color = v_tint * inked(v_cell.y);
#if ON_SCREEN
    color.rgb = encoded(min(color.rgb, 1.0));  // As the frame already is.
#else
#if FOG
#if ADDS
    color.rgb *= exp(-environment.fog * v_depth);  // What is behind it has the fog's own light already.
#else
    color.rgb = fogged(color.rgb, v_depth);
#endif
#endif
#if FLOAT_TARGETS
    color.rgb = min(color.rgb, 6e4);
#else
    color.rgb = tone_mapped(color.rgb);
#endif
#endif
}
