// Runs each case from standard input, and prints what came of it.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { Director } from "../../../engine/web/logic/directing.js";
import { Playback } from "../../../engine/web/logic/script.js";
import { Session } from "../../../engine/web/logic/session.js";
import { Program, Stop } from "../../../engine/web/logic/vm.js";
import { readPack } from "../../../engine/web/pack.js";
import { Stage } from "../../../engine/web/stage/stage.js";

async function featuresOf(programs) {
  const [folder, features] = [new URL("../../../engine/web/systems/", import.meta.url), { programs: (0, eval)(`(${programs})`) }];
  for (const file of existsSync(folder) ? readdirSync(folder).filter((each) => each.endsWith(".js")) : []) {
    features[`system_${file.slice(0, -3)}`] = await import(new URL(file, folder));
  }
  for (const name of ["animation", "materials"]) features[name] = await import(new URL(`../stage/${name}.js`, folder));
  return features;
}

const tasks = {
  run({ program: text, size, last }) {
    const [program, cues, hosts] = [new Program((0, eval)(text), size), [], []];
    try {
      return [program.run(last, cues, (number) => hosts.push([number])), [...program.memory, ...cues, ...hosts]];
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      const cause = error.site < 0 ? "out of fuel" : `fault ${error.site} of ${error.value}`;
      return [[cause, ...error.sites].join(" at "), [...program.memory]];
    }
  },
  async play({ programs, packs, seed, presses, steps }) {
    const entries = new Map(packs.flatMap((path) => [...readPack(new Uint8Array(readFileSync(path)).buffer, path)]));
    const get = (id) => entries.get(id);
    const features = await featuresOf(programs);
    const playback = new Playback(presses);
    const session = new Session(get, "room", seed, playback.start, features, playback.openSave);
    const [stage, digests] = [new Stage(get, "room", features), []];
    const director = new Director(stage, session);
    try {
      while (session.steps < steps) {
        session.step(playback.next(session));
        director.apply();
        digests.push(session.digest());
      }
    } catch ({ code, message }) {
      return { code, message };
    }
    stage.update();
    const worlds = stage.draws.map(({ node }) => [...stage.nodes.worlds.subarray(12 * node, 12 * node + 12)]);
    const shown = worlds.filter((_, draw) => stage.nodes.shown[stage.draws[draw].node]);
    return { digests, snapshot: session.snapshot(), texts: stage.variables, worlds, shown };
  },
};
console.log(JSON.stringify(await Promise.all(JSON.parse(readFileSync(0, "utf8")).map(tasks[process.argv[2]]))));
