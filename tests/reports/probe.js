// Appended to a report: uses it as a reader would, and writes what it saw into the title.
addEventListener("load", () => {
  const all = (query) => [...document.querySelectorAll(query)];
  const set = (id, property, value, event) => {
    $(id)[property] = value;
    $(id).dispatchEvent(new Event(event));
  };
  const panes = all(".pane img");
  const seen = {
    fetchedAtFirst: all("img").filter((image) => image.naturalWidth).length,
    widths: panes.map((image) => image.naturalWidth),
    methods: all("#means tr th:first-child").slice(1).map((cell) => cell.textContent),
    firstPair: $("pair").options[0].textContent,
    injected: all("b, u").length,
    lines: all("#plots path").map((path) => path.getAttribute("d").split("L").length),
  };
  set("baseline", "selectedIndex", 1, "change");
  seen.differences = all("#differences .scroll:not([hidden]) tr:last-child > *")
    .map((cell) => cell.className || cell.textContent);

  set("slider", "value", 20, "input");
  seen.clip = getComputedStyle($("cover")).clipPath;
  const wheelOn = all("#all .pane")[1];
  const box = wheelOn.getBoundingClientRect();
  const at = (x, y) => ({ clientX: box.left + x * box.width, clientY: box.top + y * box.height, bubbles: true });
  const views = () => panes.map((image) => {
    const [inner, outer] = [image, image.closest(".pane")].map((e) => e.getBoundingClientRect());
    return [inner.width / outer.width, (outer.left - inner.left) / inner.width];
  });
  for (const _ of [1, 2, 3, 4]) wheelOn.dispatchEvent(new WheelEvent("wheel", { deltaY: -100, ...at(0.5, 0.5) }));
  seen.zoomed = views();
  wheelOn.dispatchEvent(new PointerEvent("pointerdown", at(0.5, 0.5)));
  wheelOn.dispatchEvent(new PointerEvent("pointermove", at(0, 0.5)));
  wheelOn.dispatchEvent(new PointerEvent("pointerup", at(0, 0.5)));
  seen.dragged = views();

  all(".strip")[0].firstChild.click();
  seen.worst = [$("pair").selectedIndex];
  set("metric", "selectedIndex", 1, "change");
  all(".strip")[0].firstChild.click();
  seen.worst.push($("pair").selectedIndex);
  seen.shown = panes[1].getAttribute("src");

  set("order", "selectedIndex", 1, "change");
  const line = all("#plots path")[0];
  const end = line.getPointAtLength(0).matrixTransform(line.getScreenCTM());
  line.dispatchEvent(new MouseEvent("click", { clientX: end.x, clientY: end.y, bubbles: true }));
  seen.clicked = $("pair").selectedIndex;
  $("previous").click();
  seen.previous = $("pair").selectedIndex;
  document.title = encodeURIComponent(JSON.stringify(seen));
});
