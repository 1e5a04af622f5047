// What `me run --watch` adds to a page that it serves. No package holds it. workflows/play/live.py is the other side.

import { readPack } from "../pack.js";

const PAUSE_MS = 50;

/** @param {number} build The number of the build that the page came from. */
export function watch(build) {
  let [version, said] = [0, ""];
  /** @type {Map<string, import("../pack.js").Stored>} */
  let patches = new Map();

  /** It waits for the answer, so that no step passes between giving the memory and getting it back. */
  function ask(/** @type {object} */ more) {
    const request = new XMLHttpRequest();
    request.open("POST", "watch", false);
    request.send(JSON.stringify({ build, version, ...more }));
    return JSON.parse(request.responseText);
  }

  /** @param {any} player */
  function update(player) {
    const { game, library } = player.running;
    const { session } = game;
    const { logic, programs } = player.features;
    const news = ask({ scene: session.scene, memory: Array.from(session.memory) });
    if (news.reload || player.fault || session.ended) return location.reload();
    if (!version) {
      const { get } = library;
      library.get = session.get = (/** @type {string} */ id) => patches.get(id) || get(id);
    }
    version = news.version;
    patches = readPack(Uint8Array.from(atob(news.pack), (letter) => letter.charCodeAt(0)).buffer, "an edit");
    Object.assign(programs, new Function(`"use strict";return${news.programs}`)());
    if (!news.state) return undefined;
    carryOn(session, logic.readCompiled(patches.get(`logic/${session.scene}`), programs), news.state);
    const { steps } = game.stage;
    game.stage.restart();
    game.stage.steps = steps;
    game.director = game.directed();
    if (player.audio && player.audio.parts) player.audio.parts.soundtrack.visit = -1; // So that it reads the new mix.
    return player.show(true);
  }

  async function look() {
    const { player } = /** @type {any} */ (window).magicengine;
    const body = JSON.stringify({ build, version, scene: player.running ? player.running.game.session.scene : "" });
    const news = await (await fetch("watch", { method: "POST", body })).json();
    if (said !== (said = news.errors.join("\n"))) player.platform.say(said);
    if (news.reload) location.reload();
    else if (news.version !== version && player.running) update(player);
  }

  // Once `me run` has quit, the game goes on with no news.
  const keepLooking = () => look().then(() => setTimeout(keepLooking, PAUSE_MS), console.debug);
  keepLooking();
}

/** @param {any} session @param {any} compiled @param {{ memory: number[], starts: number[] }} state */
function carryOn(session, compiled, { memory, starts }) {
  const earlier = session.drivers;
  session.compiled = compiled;
  session.memory = compiled.program.memory;
  session.memory.set(memory);
  session.drivers = session.made("Driver", session);
  for (const [name, driver] of session.drivers) if (earlier.has(name)) driver.continueFrom(earlier.get(name));
  if (session.wantedScene === null) for (const number of starts) session.call(compiled, number);
}
