// The player in a WeChat mini game.

import { startOn } from "./minigame.js";

/** @param {import("./platform.js").Contents} contents @param {any} features */
export function start(contents, features) {
  startOn(wx, (path) => WXWebAssembly.instantiate(path, {}), contents, features);
}
