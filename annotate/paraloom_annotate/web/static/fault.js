// Copying the report on an unexpected error.

for (const box of document.querySelectorAll(".fault")) {
  const button = box.querySelector("button");
  button.onclick = () => {
    box.querySelector("textarea").select();
    // A page that came over plain HTTP on the local network has no navigator.clipboard.
    if (document.execCommand("copy")) button.textContent = button.dataset.copied;
  };
}
