// Milliseconds of CPU time for a step of falling crates: the web player's whole step, and Rapier's own JavaScript.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Session } from "../../engine/web/logic/session.js";
import { readPack } from "../../engine/web/pack.js";
import * as physics from "../../engine/web/systems/physics.js";

const { peers, packs, programs, crates, steps, rounds } = JSON.parse(readFileSync(0, "utf8"));
const entries = new Map(packs.flatMap((path) => [...readPack(new Uint8Array(readFileSync(path)).buffer, path)]));
await physics.compile(entries, { instantiate: (bytes) => WebAssembly.instantiate(bytes) });
const features = { programs: (0, eval)(`(${programs})`), system_physics: physics };
const RAPIER = createRequire(`${peers}/`)("@dimforge/rapier3d-deterministic-compat");
await RAPIER.init();

const session = new Session((id) => entries.get(id), "heap", 0, [], features);

function ours() {
  session.enter("heap");
  return () => session.step();
}

function theirs() {
  const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  world.createCollider(RAPIER.ColliderDesc.cuboid(200, 0.5, 200).setTranslation(0, -0.5, 0).setFriction(0.6));
  const bodies = crates.map(([x, y, z]) => {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(x, y + 0.5, z).setCcdEnabled(true).setAngularDamping(0.1));
    world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5, 0.5).setMass(10).setFriction(0.6), body);
    return body;
  });
  return () => {
    world.step();
    for (const body of bodies) if (!body.isSleeping()) [body.translation(), body.rotation()];
  };
}

const warmUps = Math.ceil(2000 / crates.length); // Until V8's compilers, whose threads count too, have finished.
const times = { ours: [], theirs: [] };
for (let round = -warmUps; round < rounds; round++) {
  for (const [name, make] of Object.entries({ ours, theirs })) {
    const step = make();
    step();
    const start = process.cpuUsage();
    for (let count = 0; count < steps; count++) step();
    const { user, system } = process.cpuUsage(start);
    if (round >= 0) times[name].push((user + system) / 1000 / steps);
  }
}
console.log(JSON.stringify(times));
