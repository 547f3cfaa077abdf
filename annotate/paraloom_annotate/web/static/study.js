// A rater may be sent here with answers still on the device. Those go on to the server all the same.

import { keysFrom, stored } from "./device.js";
import { sendUnsent } from "./outbox.js";
import { element, root, storageKey } from "./page.js";

const { stopped } = element("study").dataset;

if (stopped === "to erase") {
  const own = [...keysFrom(`${storageKey}:`), ...keysFrom(`${storageKey}-`)];
  stored((storage) => own.forEach((key) => storage.removeItem(key)));
}
sendUnsent();

// With no connection, the kept copy of the rating page would let them go on in vain.
if (stopped) globalThis.caches?.delete(root);
