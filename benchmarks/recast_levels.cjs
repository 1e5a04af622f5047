// The peer of bench_level.py: bakes each level, and asks for a path between each pair of points.
// Usage: node recast_levels.cjs FOLDER_WITH_NODE_MODULES < JOB.json
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const load = (file) => import(pathToFileURL(path.join(process.argv[2], "node_modules", "recast-navigation", file)));
const point = ([x, y, z]) => ({ x, y, z });

async function main() {
  const [{ init, NavMeshQuery }, generators] = await Promise.all(["index.mjs", "generators.mjs"].map(load));
  await init();
  const { config, warming, levels } = JSON.parse(fs.readFileSync(0, "utf8"));
  const bake = config.tileSize ? generators.generateTiledNavMesh : generators.generateSoloNavMesh;

  function judge(level) {
    const positions = Float32Array.from(level.positions);
    const indices = Uint32Array.from({ length: positions.length / 3 }, (_, index) => index);
    const began = process.cpuUsage();
    const { success, navMesh } = bake(positions, indices, config);
    if (!success) throw new Error("the bake failed");
    const query = new NavMeshQuery(navMesh, { maxNodes: 65535 });
    const limits = { maxPathPolys: 8192, maxStraightPathPoints: 8192 };
    // A goal that cannot be reached still gives a path, to the nearest place that can.
    const verdicts = level.pairs.map(([start, goal]) => {
      const last = query.computePath(point(start), point(goal), limits).path.at(-1);
      return Boolean(last) && Math.hypot(last.x - goal[0], last.z - goal[2]) < 0.1 && Math.abs(last.y - goal[1]) < 1;
    });
    const { user, system } = process.cpuUsage(began);
    query.destroy();
    navMesh.destroy();
    return { seconds: (user + system) / 1e6, verdicts };
  }

  warming.forEach(judge);
  console.log(JSON.stringify(levels.map(judge)));
}

main();
