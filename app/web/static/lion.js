// The referee's face. Every mood is in the one drawing, and lion.css shows the parts that belong to it.
import { h } from "./dom.js";
import { text } from "./words.js";

/** A ring of curls. @param {number} count @param {number} reach @param {number} turned by this share of a curl */
function mane(count, reach, turned) {
  const at = (/** @type {number} */ curl) => {
    const angle = (2 * Math.PI * (curl + turned)) / count;
    return `${(100 + reach * Math.sin(angle)).toFixed(1)} ${(108 - reach * Math.cos(angle)).toFixed(1)}`;
  };
  const radius = ((3.5 * reach) / count).toFixed(1);
  return `M${at(0)}${Array.from({ length: count }, (_, curl) => `A${radius} ${radius} 0 0 1 ${at(curl + 1)}`).join("")}Z`;
}

/** @param {string} left */
const pair = (left) => `<g class="left">${left}</g><g transform="matrix(-1 0 0 1 200 0)"><g class="right">${left}</g></g>`;

/** @param {number} x */
const pupil = (x) => `<circle class="ink" cx="${x}" cy="101" r="8.5"/>
  <circle class="shine" cx="${x + 3}" cy="97.5" r="3"/><circle class="shine" cx="${x - 3}" cy="104.5" r="1.4"/>`;

const PAW_SHAPE = `<path class="fur" d="M-17 4C-22-8-14-17-8-14C-5-21 5-21 8-14C14-17 22-8 17 4C15 20-15 20-17 4Z"/>`;
const PAW_BACK = `${PAW_SHAPE}<path d="M-8-14L-6-6M8-14L6-6"/>`;
const PAW = `${PAW_SHAPE}
  <path class="pink" d="M0-1C8-1 12 11 0 11S-8-1 0-1Z"/>
  <circle class="pink" cx="-11" cy="-5" r="3.2"/><circle class="pink" cy="-10" r="3.5"/><circle class="pink" cx="11" cy="-5" r="3.2"/>`;

const DRAWING = `<svg viewBox="-4 -2 208 208"><g class="head">
  <g class="mane"><path class="dark" d="${mane(13, 79, 0)}"/><path class="light" d="${mane(13, 66, 0.5)}"/></g>
  ${pair(`<g class="ear"><circle class="fur" cx="54" cy="63" r="18"/><circle class="pink" cx="55" cy="64" r="9.5"/></g>`)}
  <path class="fur" d="M100 55C136 55 158 80 158 114C158 148 132 166 100 166S42 148 42 114C42 80 64 55 100 55Z"/>
  <g class="crown">
    <path class="gold" d="M79 58L74 28L89 40L100 20L111 40L126 28L121 58Q100 64 79 58Z"/>
    <circle class="gold" cx="74" cy="26" r="4"/><circle class="gold" cx="100" cy="18" r="4"/><circle class="gold" cx="126" cy="26" r="4"/>
    <circle class="jewel" cx="100" cy="49" r="4.5"/>
  </g>
  ${pair(`<ellipse class="pink blush" cx="58" cy="124" rx="10" ry="7"/><path class="brow" d="M66 81Q75 75 85 79"/>
    <path class="glad" d="M66 104Q77 88 88 104"/><path class="shut" d="M66 100Q77 111 88 100"/>`)}
  <g class="eyes">
    ${pair(`<ellipse class="white" cx="77" cy="100" rx="12.5" ry="14"/>`)}
    <g class="pupils">${pupil(78)}${pupil(122)}</g>
  </g>
  <path class="cream" d="M100 112C122 110 133 124 130 138C127 154 112 161 100 161S73 154 70 138C67 124 78 110 100 112Z"/>
  <g class="mouth">
    <path class="inside" d="M84 137Q94 139 100 132Q106 139 116 137C115 164 85 164 84 137Z"/>
    <path class="pink" d="M91 152Q100 143 109 152Q100 158.5 91 152Z"/>
  </g>
  <path class="smile" d="M78 132C83 142 96 141 100 132C104 141 117 142 122 132"/>
  <path class="pout" d="M87 144Q100 133 113 144M100 132V138"/>
  <ellipse class="inside oh" cx="100" cy="143" rx="8" ry="9"/>
  <path d="M100 124V132"/>
  <path class="nose" d="M100 112C114 112 113 119 100 127C87 119 86 112 100 112Z"/>
  ${pair(`<path class="whiskers" d="M66 134L50 136M68 141L54 147"/>`)}
  </g>
  <g class="hurrah">${pair(`<g transform="translate(22 146) rotate(-25)">${PAW}</g>`)}</g>
  <g class="cupped"><g transform="translate(174 92) rotate(-20)">${PAW}</g></g>
  <g class="halt"><g transform="translate(166 166) rotate(10) scale(1.35)">${PAW}</g></g>
  <g class="muffled">${pair(`<g transform="translate(85 151) rotate(32) scale(1.1)">${PAW_BACK}</g>`)}</g>
  <path class="snore" d="M160 30H172L160 44H172M180 8H197L180 27H197"/>
</svg>`;

/** The moods are those of app/web/lion.py. @param {string} mood */
export function lion(mood) {
  const face = h(".lion", { role: "img", "aria-label": text("table.lion"), "data-mood": mood });
  face.innerHTML = DRAWING;
  return face;
}
