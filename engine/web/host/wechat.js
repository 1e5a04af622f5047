// WeChat's services.

import { outcomeOf, shared } from "./minigame.js";
import { textOf } from "./services.js";

/** @returns {Record<string, import("./services.js").Provider>} */
export function connect() {
  return {
    ...shared(wx, "wechat_unit", { advert: { multiton: true }, buzz: { type: "medium" } }),
    share(request) {
      wx.shareAppMessage({ title: textOf(request) || undefined });
      return true; // WeChat does not say whether the player went through with it.
    },
    leaderboard({ settings, value: score }) {
      // The form that WeChat's own rankings read.
      const value = JSON.stringify({ wxgame: { score, update_time: Math.floor(Date.now() / 1000) } });
      const KVDataList = [{ key: settings.board, value }];
      return outcomeOf((outcome) => wx.setUserCloudStorage({ KVDataList, ...outcome })).then(() => true);
    },
  };
}
