// Calls to the server. Paths are relative, so the studio works under any prefix.

export function address(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value]
      .flat()
      .filter((one) => one != null && one !== "")
      .map((one) => [name, one]),
  );
  return `v1/${path}?${new URLSearchParams(pairs)}`;
}

export const thumbnail = (item) => address("thumbnail", { item });

async function send(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail || `The server answered ${response.status}.`), {
    status: response.status,
  });
}

// A question about stored items, or with `photo` about an uploaded one.
export function ask(path, query, photo) {
  if (!photo) return send(address(path, query));
  const body = new FormData();
  body.append("photo", photo);
  return send(address(path, query), { method: "POST", body });
}

export const get = async (...question) => (await ask(...question)).json();

export async function withToken(method, path, value) {
  const attempt = () =>
    send(address(path), {
      method,
      headers: {
        "content-type": "application/json",
        authorization: `Bearer ${sessionStorage.getItem("token")}`,
      },
      body: JSON.stringify(value),
    });
  try {
    return await attempt();
  } catch (error) {
    if (error.status !== 401) throw error;
    const token = await send("v1/session", { method: "POST", referrerPolicy: "same-origin" })
      .then(async (response) => (await response.json()).token)
      .catch(askForToken);
    sessionStorage.setItem("token", token);
    return attempt();
  }
}

function askForToken() {
  const dialog = document.getElementById("token");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.onclose = () =>
      dialog.returnValue
        ? resolve(dialog.querySelector("input").value.trim())
        : reject(new Error("This needs the token."));
  });
}
