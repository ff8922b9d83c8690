// A browser keeps what follows a # to itself, so ask again with the whole id escaped.
if (location.href.includes("#")) {
  const id = location.href.slice(location.href.indexOf("?id=") + 4);
  location.replace(`${location.pathname}?id=${id.replaceAll("#", "%23")}`);
}
