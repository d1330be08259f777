// What a private feed needs: a user and password, which travel in its address, and headers.

const USERINFO = /^([^/?#]*\/\/)([^/?#]*@)?/;

const withUserinfo = (url, userinfo) => url.replace(USERINFO, (_, scheme) => scheme + userinfo);
const userinfoOf = (url) => url.match(USERINFO)?.[2] ?? "";

export const withoutUserinfo = (url) => withUserinfo(url, "");

/** A user name that is left empty is taken from the address, if that has one. */
export function withPassword(url, user, password) {
  if (!user && !password) return url;
  const name = user ? encodeURIComponent(user) : userinfoOf(url).split(/:|@$/)[0];
  return withUserinfo(url, `${name}:${encodeURIComponent(password)}@`);
}

export function headersIn(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line, index) => {
      const [name, value] = line.split(/:(.*)/);
      if (value === undefined) throw new Error(`Header ${index + 1} needs a colon between its name and its value`);
      return [name.trim(), value.trim()];
    }),
  );
}

function isSameSite(siteUrl, feedUrl) {
  const [site, feed] = [siteUrl, feedUrl].map((url) => URL.parse(withoutUserinfo(url).replace(/^feed:(?=http)/i, "")));
  return Boolean(site && feed) && site.host === feed.host && (site.protocol !== "https:" || feed.protocol === "https:");
}

/** A page can advertise any address, so a site's secrets go with its feed only to that same site. */
export function requestForFeed(site, url) {
  const userinfo = userinfoOf(site.url);
  if (isSameSite(site.url, url)) return { ...site, url: userinfo ? withUserinfo(url, userinfo) : url };
  return { url, headers: {}, isWithheld: Boolean(userinfo) || Object.keys(site.headers).length > 0 };
}
