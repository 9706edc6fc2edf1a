
// Drawn in this order, so that the best are on top.
const RATING_BANDS = [
  { from: -1, label: "unrated", colour: "#98a2b0" },
  { from: 0, label: "under 4", colour: "#e39a2d" },
  { from: 4, label: "4 to 4.4", colour: "#5aa9e0" },
  { from: 4.5, label: "4.5 and up", colour: "#17509e" },
];
const bandOf = (rating) => RATING_BANDS.findLast((band) => (rating ?? -1) >= band.from);

// The restaurants on a canvas, which stays quick where as many elements would not.
class Plot {
  static METRES_A_DEGREE = 111320;
  static REACH = 9;
  static MOST_IN_POPUP = 12;

  places = [];
  bands = [];
  labels = { cities: [], districts: [] };
  centre = { lng: 0, lat: 0 };
  // Pixels to a degree of latitude, and how much narrower a degree of longitude is.
  scale = 1;
  squeeze = 1;

  constructor(frame) {
    this.canvas = frame.querySelector("canvas");
    this.popup = byId("popup");
    for (const { label, colour } of RATING_BANDS.slice().reverse()) {
      byId("legend").append(element("span", { style: `--tone: ${colour}` }, label));
    }
    byId("zoom-in").onclick = () => this.zoom(2);
    byId("zoom-out").onclick = () => this.zoom(0.5);
    byId("zoom-fit").onclick = () => this.fit(this.places);
    this.listenToPointer();
    new ResizeObserver(() => this.draw()).observe(frame);
  }

  listenToPointer() {
    const canvas = this.canvas;
    let last = null;
    let dragged = 0;
    canvas.onpointerdown = (event) => {
      [last, dragged] = [event, 0];
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointerup = canvas.onpointercancel = () => (last = null);
    canvas.onpointermove = (event) => {
      if (last) {
        const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
        [last, dragged] = [event, dragged + Math.hypot(right, down)];
        this.pan(right, down);
      } else {
        const [nearest] = this.near(event);
        canvas.title = nearest?.name ?? "Drag to move. Double-click or Ctrl + wheel to zoom.";
        canvas.style.cursor = nearest ? "pointer" : "";
      }
    };
    canvas.onclick = (event) => dragged < Plot.REACH && this.open(event);
    canvas.ondblclick = (event) => this.zoom(2, event);
    // The wheel alone goes on scrolling the page.
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.25 : 0.8, event);
    };
  }

  show(places) {
    this.places = places.filter((place) => place.lng !== null);
    this.bands = RATING_BANDS.map((band) => [band, this.places.filter((place) => bandOf(place.rating) === band)]);
    const areas = (keyOf, nameOf) =>
      groupBy(this.places, keyOf).map(([, members]) => ({
        name: nameOf(members[0]),
        lng: median(members.map((place) => place.lng)),
        lat: median(members.map((place) => place.lat)),
      }));
    this.labels = {
      cities: areas((place) => place.city, (place) => place.city),
      districts: areas((place) => place.district && place.city + place.district, (place) => place.district),
    };
    this.fit(Plot.withoutStrays(this.places));
  }

  // A few far places would shrink all the others to one dot.
  static withoutStrays(places) {
    if (places.length < 40) return places;
    const middle = (axis) => median(places.map((place) => place[axis]));
    const [lng, lat] = [middle("lng"), middle("lat")];
    const away = (place) => Math.hypot(place.lng - lng, place.lat - lat);
    const reach = 3 * Float64Array.from(places, away).sort()[Math.floor(places.length * 0.9)];
    return places.filter((place) => away(place) <= reach);
  }

  fit(places) {
    let [west, east, south, north] = [180, -180, 90, -90];
    for (const { lng, lat } of places) {
      west = Math.min(west, lng);
      east = Math.max(east, lng);
      south = Math.min(south, lat);
      north = Math.max(north, lat);
    }
    this.centre = { lng: (west + east) / 2, lat: (south + north) / 2 };
    this.squeeze = Math.max(Math.cos((this.centre.lat * Math.PI) / 180), 0.1);
    const across = (pixels, degrees) => Math.max(pixels - 90, 90) / Math.max(degrees, 0.005);
    const { clientWidth, clientHeight } = this.canvas;
    this.scale = Math.min(across(clientWidth, (east - west) * this.squeeze), across(clientHeight, north - south));
    this.draw();
  }

  pan(right, down) {
    this.centre.lng -= right / this.scale / this.squeeze;
    this.centre.lat += down / this.scale;
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  // What is under the pointer stays there.
  zoom(factor, event) {
    const scale = Math.min(Math.max(this.scale * factor, 1), 1e6);
    const shift = 1 - scale / this.scale;
    const [right, down] = event ? this.fromCentre(event) : [0, 0];
    this.scale = scale;
    this.pan(right * shift, down * shift);
  }

  fromCentre(event) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [event.clientX - left - width / 2, event.clientY - top - height / 2];
  }

  x = (point) => (point.lng - this.centre.lng) * this.squeeze * this.scale;
  y = (point) => (this.centre.lat - point.lat) * this.scale;

  // Nearest first.
  near(event) {
    const [x, y] = this.fromCentre(event);
    const away = (place) => (this.x(place) - x) ** 2 + (this.y(place) - y) ** 2;
    return this.places.filter((place) => away(place) <= Plot.REACH ** 2).sort((one, other) => away(one) - away(other));
  }

  // A mall's restaurants share one dot, so a click lists all that are under it.
  open(event) {
    const found = this.near(event);
    const describe = (place) =>
      element("p", {}, link(place.name, place.link), small(joined(ratingOf(place), priceOf(place), place.address)));
    const more = found.length - Plot.MOST_IN_POPUP;
    this.popup.replaceChildren(...found.slice(0, Plot.MOST_IN_POPUP).map(describe));
    if (more > 0) this.popup.append(element("p", { className: "muted" }, `Zoom in for ${counted(more)} more.`));
    this.popup.hidden = found.length === 0;
    const [x, y] = this.fromCentre(event);
    const within = (offset, room, size) => `${Math.max(8, Math.min(room / 2 + offset + 12, room - size - 8))}px`;
    // Beside the pointer and never under it, where the second click of a double click would follow a link.
    const side = x > 0 ? x - this.popup.offsetWidth - 24 : x;
    this.popup.style.left = within(side, this.canvas.clientWidth, this.popup.offsetWidth);
    this.popup.style.top = within(y, this.canvas.clientHeight, this.popup.offsetHeight);
  }

  draw() {
    this.frame = 0;
    this.popup.hidden = true;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    [this.canvas.width, this.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(width / 2, height / 2);
    Object.assign(pen, { font: `12px ${getComputedStyle(this.canvas).fontFamily}`, textAlign: "center", fillStyle: "#626d7c" });
    if (this.places.length === 0) return pen.fillText("No restaurants with coordinates", 0, 0);
    const inView = (point) => Math.abs(this.x(point)) < width / 2 + 5 && Math.abs(this.y(point)) < height / 2 + 5;
    this.drawGrid(pen, width, height);
    const bands = this.bands.map(([band, places]) => [band, places.filter(inView)]);
    const count = bands.reduce((sum, [, places]) => sum + places.length, 0);
    this.drawDots(pen, bands, count);
    this.drawLabels(pen, (this.scale < 150 ? this.labels.cities : this.labels.districts).filter(inView));
    const outside = this.places.length - count;
    Object.assign(pen, { textAlign: "right", fillStyle: "#626d7c" });
    if (outside > 0) pen.fillText(`${counted(outside)} more outside this view`, width / 2 - 12, height / 2 - 12);
  }

  // Squares of a round length, one of which is named.
  drawGrid(pen, width, height) {
    const metresAPixel = Plot.METRES_A_DEGREE / this.scale;
    const power = 10 ** Math.floor(Math.log10(metresAPixel * 130));
    const metres = [5, 2, 1].map((step) => step * power).find((length) => length <= metresAPixel * 130);
    const side = metres / metresAPixel;
    const origin = { lng: 0, lat: 0 };
    pen.fillStyle = "#e6eaef";
    for (let x = ((this.x(origin) + width) % side) - width; x < width; x += side) pen.fillRect(x, -height, 1, 2 * height);
    for (let y = ((this.y(origin) + height) % side) - height; y < height; y += side) pen.fillRect(-width, y, 2 * width, 1);
    pen.fillStyle = "#626d7c";
    pen.fillRect(14 - width / 2, height / 2 - 14, side, 2);
    pen.fillText(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, 14 - width / 2 + side / 2, height / 2 - 20);
  }

  drawDots(pen, bands, count) {
    const radius = count > 5000 ? 1 : count > 300 ? 2.8 : 4.5;
    pen.globalAlpha = 0.85;
    for (const [band, places] of bands) {
      pen.fillStyle = band.colour;
      for (const place of places) {
        if (radius === 1) {
          pen.fillRect(Math.round(this.x(place)) - 1, Math.round(this.y(place)) - 1, 2, 2);
        } else {
          pen.beginPath();
          pen.arc(this.x(place), this.y(place), radius, 0, 2 * Math.PI);
          pen.fill();
        }
      }
    }
    pen.globalAlpha = 1;
  }

  // Larger areas come first, and a label that would cover another is left out.
  drawLabels(pen, labels) {
    Object.assign(pen, { fillStyle: "#1c2430", strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    const taken = [];
    for (const label of labels) {
      const [x, y] = [this.x(label), this.y(label) - 9];
      if (taken.some(([otherX, otherY]) => Math.abs(x - otherX) < 60 && Math.abs(y - otherY) < 18)) continue;
      taken.push([x, y]);
      pen.strokeText(label.name, x, y, 120);
      pen.fillText(label.name, x, y, 120);
    }
  }
}
