kind: layout-rules
version: 1
description: A person in a wheelchair, after the 2010 ADA Standards. A pass is no finding of compliance.
agent: {radius: 0.4075, height: 2.03, step: 0.013, eye: 1.2}
route: {width: 0.915, pinch: 0.61}
door_width: 0.815
turning: 1.525
stairs: {usable: false}
ramps: {width: 0.915, rise: 0.76, slope: 4.764}
source:
  - url: https://www.ada.gov/law-and-regs/design-standards/2010-stds/
    checked: 2026-12-25
    note: Doors (404.2.3) and turning space (304.3) agree with excerpts there. The route (403.5.1) is from a second-hand quotation, and is unconfirmed.
  - checked: 2026-12-25
    note: The step (303.3), the headroom (307.4) and ramps of 1 in 12 (405) are unconfirmed. The eye height is our assumption.
