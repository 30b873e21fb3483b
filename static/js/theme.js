// A blocking script, so that the first paint already has the remembered theme.
document.documentElement.dataset.script = "";
try {
  for (const name of ["theme", "keys"]) {
    const value = localStorage.getItem(`stale.${name}`);
    if (value) document.documentElement.dataset[name] = value;
  }
} catch {
  // Storage is blocked: the defaults apply.
}
