// Every connected gamepad, as one. It mirrors engine/platform/gamepads.py.

/** In the order of the Gamepad API's standard mapping, and named as on an Xbox pad. */
const BUTTONS = `a b x y left_bumper right_bumper left_trigger right_trigger back start left_thumb right_thumb
  up down left right`.split(/\s+/);

/** A stick is that of the pad on which it tilts furthest. Up is +y. @param {(Gamepad | null)[]} pads */
export function readPads(pads) {
  /** @type {{ held: Set<string>, sticks: Map<string, number[]> }} */
  const all = { held: new Set(), sticks: new Map() };
  for (const pad of pads) {
    if (!pad || pad.mapping !== "standard") continue; // Nothing says which of its buttons is which.
    for (const [index, name] of BUTTONS.entries()) {
      if (pad.buttons[index] && pad.buttons[index].value > 0.5) all.held.add(`pad_${name}`);
    }
    for (const [index, side] of ["left", "right"].entries()) {
      const tilt = [pad.axes[2 * index] || 0, -pad.axes[2 * index + 1] || 0];
      if (Math.hypot(...tilt) > Math.hypot(...(all.sticks.get(side) || []))) all.sticks.set(side, tilt);
    }
  }
  return all;
}
