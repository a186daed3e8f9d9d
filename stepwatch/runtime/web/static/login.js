import { act, api } from "./site.js";

act(document.getElementById("login"), async () => {
  await api("POST", "/api/session", { token: document.getElementById("token").value });
  const next = new URL(new URLSearchParams(location.search).get("next") ?? "/", location.origin);
  location.replace(next.origin === location.origin ? next.href : "/");
});
