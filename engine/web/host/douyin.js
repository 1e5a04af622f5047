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
      await outcomeOf((outcome) => tt.login(outcome)); // It takes no score from a player who is not signed in.
      const score = { dataType: 0, value: String(value), priority: 0, zoneId: settings.board };
      return outcomeOf((outcome) => tt.setImRankData({ ...score, ...outcome })).then(() => true);
    },
  };
}
