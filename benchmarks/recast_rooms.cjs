// The peer of bench_layout.py: bakes each room at 5 cm cells, and asks for one path.
// Usage: node recast_rooms.cjs FOLDER_WITH_NODE_MODULES < ROOMS.json
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const load = (file) => import(pathToFileURL(path.join(process.argv[2], "node_modules", "recast-navigation", file)));
const CELL = 0.05;
const AGENT = { cs: CELL, ch: CELL, walkableRadius: 8, walkableHeight: 36, walkableClimb: 4, walkableSlopeAngle: 45 };

async function main() {
  const [{ init, NavMeshQuery }, { generateSoloNavMesh }] = await Promise.all(["index.mjs", "generators.mjs"].map(load));
  await init();

  function judge({ positions, indices, start, goal }) {
    const began = performance.now();
    const { success, navMesh } = generateSoloNavMesh(positions, indices, AGENT);
    if (!success) throw new Error("the bake failed");
    const query = new NavMeshQuery(navMesh, { maxNodes: 65535 });
    const limits = { maxPathPolys: 8192, maxStraightPathPoints: 8192 };
    const last = query.computePath(start, goal, limits).path.at(-1);
    const seconds = (performance.now() - began) / 1000;
    query.destroy();
    navMesh.destroy();
    return { seconds, reachable: Boolean(last) && Math.hypot(last.x - goal.x, last.z - goal.z) < 2 * CELL };
  }

  const rooms = JSON.parse(fs.readFileSync(0, "utf8"));
  rooms.slice(0, 1).forEach((room) => [1, 2].forEach(() => judge(room))); // Warms the JIT.
  console.log(JSON.stringify(rooms.map(judge)));
}

main();
