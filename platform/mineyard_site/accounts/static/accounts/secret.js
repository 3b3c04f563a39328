const panel = document.querySelector("#shown-once");
if (panel) {
  // Else a reload would post the form again, and show the secret a second time.
  history.replaceState(null, "", panel.dataset.page);
  const button = panel.querySelector("button");
  // Browsers offer the clipboard only on HTTPS and on loopback.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(panel.querySelector("#secret").textContent);
    button.textContent = "Copied";
  });
}
