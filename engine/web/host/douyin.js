// Douyin's services.

import { outcomeOf, shared } from "./minigame.js";
import { textOf } from "./services.js";

/** @returns {Record<string, import("./services.js").Provider>} */
export function connect() {
  return {
    ...shared(tt, "douyin_unit", {}),
    share: (request) =>
      outcomeOf((outcome) => tt.shareAppMessage({ title: textOf(request) || undefined, ...outcome })).then(() => true),
    async leaderboard({ settings, value }) {
      const score = { dataType: 0, value: String(value), priority: 0, zoneId: settings.board };
      const send = () => outcomeOf((outcome) => tt.setImRankData({ ...score, ...outcome }));
      // A login renews the key that the game's server holds, and with `force` it may open a dialog in the midst of play.
      await send().catch(() => outcomeOf((outcome) => tt.login({ force: false, ...outcome })).then(send));
      return true;
    },
  };
}
