// Requests to the server that sent the page.

/** Moves the token from the address into storage, so that it outlasts a reload, and a copied link does not give it away. */
function token() {
  const address = new URL(location.href);
  const given = address.searchParams.get('token');
  if (given !== null) {
    localStorage.setItem('token', given);
    address.searchParams.delete('token');
    history.replaceState(null, '', address.href);
  }
  return localStorage.getItem('token') || '';
}

export function hasToken() {
  return token() !== '';
}

/**
 * Asks for a change. It throws an Error whose message is for the user.
 * @param {string} path
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>} the reply, or null if that is empty
 */
export function post(path, body = {}, signal = undefined) {
  const headers = { 'Authorization': `Bearer ${encodeURIComponent(token())}`, 'Content-Type': 'application/json' };
  return request(path, { method: 'POST', headers, body: JSON.stringify(body), signal });
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error('gselab does not answer: it may have been stopped');
  });
  const text = await response.text();
  // A browser logs each 400 as an error of the page, so a mistake in a form comes as {"refused": "why"} with a 200.
  const reply = response.ok && text ? JSON.parse(text) : null;
  if (!response.ok || reply && reply.refused) {
    throw new Error(reply ? reply.refused : text.trim());
  }
  return reply;
}
