// A browser's services. It has no sign-in, adverts or leaderboards, so the page may provide those.

import { textOf } from "./services.js";

/** @param {import("./services.js").Tell} tell @returns {Record<string, import("./services.js").Provider>} */
export function connect(tell) {
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent || !data || data.magicengine !== "tell") return;
    tell(String(data.id), data.value, origin === location.origin ? "" : origin);
  });
  return {
    message({ id, value, settings }) {
      const origins = new Set([location.origin, settings.origin || location.origin]);
      for (const origin of origins) parent.postMessage({ magicengine: "message", id, value }, origin);
    },
    share: (request) => navigator.share({ text: textOf(request), url: location.href }).then(() => true),
    vibrate: ({ value }) => navigator.vibrate(value || 20),
  };
}
