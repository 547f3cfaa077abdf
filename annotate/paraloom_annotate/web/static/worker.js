// Serves the copy that the rating page keeps of itself, but only when the server does not answer.

const PATIENCE_MS = 8000;
const root = registration.scope;

addEventListener("install", () => skipWaiting());
addEventListener("fetch", (event) => {
  const path = event.request.url.slice(root.length).split(/[?#]/)[0];
  if (event.request.method === "GET" && /^($|write$|static\/|r\/\w+$)/.test(path)) event.respondWith(load(event.request, path));
});

async function load(request, path) {
  const fresh = fetch(request);
  const late = new Promise((resolve) => { setTimeout(resolve, PATIENCE_MS); });
  const response = await Promise.race([fresh, late]).catch(() => null);
  return response?.status < 500 ? response : await copyOf(path) ?? fresh;
}

async function copyOf(path) {
  const cache = await caches.open(root);
  const copy = await cache.match(root + path, { ignoreVary: true });
  // The writing page may have been kept by someone who used this browser earlier.
  if (path === "write") return await raterOf(copy?.clone()) === await raterOf(await copyOf("")) ? copy : null;
  if (!path.startsWith("r/")) return copy;
  // Another person's link must not open this rater's page.
  const hash = new DataView(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(path.slice(2))));
  const page = await (await copyOf(""))?.text();
  return page?.includes(`data-link="${hash.getBigUint64(0).toString(16).padStart(16, "0")}"`) ? Response.redirect(root) : null;
}

const raterOf = async (page) => (await page?.text())?.match(/data-rater="(\w+)"/)[1];
