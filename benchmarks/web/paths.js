// The page of bench_paths.py: our walkers and Recast's crowds take turns.

import { Crowd, init } from "recast-navigation";
import { generateTiledNavMesh } from "recast-navigation/generators";
import { Session } from "engine/logic/session.js";
import { readPack } from "engine/pack.js";

const ROOM = 10;
const ROUNDS = 5;
const MESH = { cs: 0.1, ch: 0.1, walkableRadius: 3, walkableHeight: 18, walkableClimb: 3, tileSize: 128 };
const AGENT = { radius: 0.3, height: 1.8, maxSpeed: 4, maxAcceleration: 20 };
const SEPARATION = 4;

async function ours({ packs }) {
  const read = async (path) => [...readPack(await (await fetch(path)).arrayBuffer(), path)];
  const entries = new Map((await Promise.all(packs.map(read))).flat());
  const session = new Session((id) => entries.get(id), "scene", 0, [], { programs: window.programs });
  return { step: () => session.step([]), direct() {}, arrivals: () => session.snapshot().arrivals };
}

function theirs({ side, count }, navMesh, settings) {
  const crowd = new Crowd(navMesh, { maxAgents: count, maxAgentRadius: AGENT.radius });
  let arrivals = 0;
  const send = (walker) => {
    const room = (walker.room + 1 + ((walker.number * 7919 + ++walker.trips * 613) % (side ** 2 - 1))) % side ** 2;
    walker.room = room;
    walker.goal = { x: (room % side) * ROOM + 5, y: 0, z: Math.floor(room / side) * ROOM + 5 };
    walker.agent.requestMoveTarget(walker.goal);
    return walker;
  };
  const walkers = Array.from({ length: count }, (_, number) => {
    const x = (number % side) * ROOM + 4 + (Math.floor(number / side ** 2) % 3);
    const z = (Math.floor(number / side) % side) * ROOM + 4 + (Math.floor(number / (3 * side ** 2)) % 3);
    return send({ number, room: number, trips: 0, agent: crowd.addAgent({ x, y: 0, z }, { ...AGENT, ...settings }) });
  });
  function direct() {
    for (const walker of walkers) {
      const { x, z } = walker.agent.position();
      if (Math.hypot(x - walker.goal.x, z - walker.goal.z) > 1.5) continue;
      arrivals += 1;
      send(walker);
    }
  }
  return { step: () => crowd.update(1 / 60), direct, arrivals: () => arrivals };
}

export async function race(job) {
  await init();
  const indices = Uint32Array.from({ length: job.positions.length / 3 }, (_, index) => index);
  const { success, navMesh } = generateTiledNavMesh(Float32Array.from(job.positions), indices, MESH);
  if (!success) throw new Error("the bake failed");
  const entrants = {
    ours: () => ours(job),
    Recast: () => theirs(job, navMesh, {}),
    "Recast without avoidance": () => theirs(job, navMesh, { updateFlags: SEPARATION, separationWeight: 2 }),
  };
  const results = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, begin] of Object.entries(entrants).slice(0, job.alone ? 1 : undefined)) {
      const { step, direct, arrivals } = await begin();
      const times = Array.from({ length: 60 * job.seconds }, (_, each) => {
        const start = performance.now();
        step();
        const time = performance.now() - start;
        direct();
        return Math.min(time, results[name]?.times[each] ?? Infinity);
      });
      results[name] = { times, arrivals: arrivals() };
    }
  }
  return results;
}
