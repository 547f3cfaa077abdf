// Downloading the release, and saying what it held and left out.

import { element, make } from "../../static/page.js";
import { pageIn, problemIn, send } from "./requests.js";

const form = element("download");
const button = form.querySelector("button");
const outcome = element("downloaded");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  outcome.textContent = "Making the release…";
  try {
    const { response, body } = await send(form);
    if (!response.ok) throw new Error(`No release was made. ${problemIn(await pageIn(body))}`);
    const name = response.headers.get("Content-Disposition").split("filename=")[1];
    Object.assign(make("a", ""), { href: URL.createObjectURL(body), download: name }).click();
    const [contents, ...notes] = JSON.parse(response.headers.get("X-Release-Summary"));
    element("release-contents").textContent = contents;
    outcome.textContent = [`Downloaded as ${name}.`, ...notes].join(" ");
  } catch (error) {
    outcome.textContent = error.message;
  }
  button.disabled = false;
});
