// The player in a Douyin mini game.

import { startOn } from "./minigame.js";

/** @param {import("./platform.js").Contents} contents @param {any} features */
export function start(contents, features) {
  startOn(tt, (path) => TTWebAssembly.instantiate(path, {}), contents, features);
}
