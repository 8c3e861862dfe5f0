import "uplot/dist/uPlot.min.css";
import "./styles/theme.css";
import "./styles/frame.css";
import "./styles/marks.css";
import "./styles/board.css";
import "./styles/patient.css";
import "./styles/dialog.css";
import { render } from "preact";
import { App } from "./frame/app.js";
import { startSignIn } from "./live/hospital-sign-in.js";
import { startSound } from "./live/sound.js";
import { startWatching } from "./live/watch.js";

const root = document.getElementById("app") as HTMLElement;
root.replaceChildren();
render(<App />, root);
startSignIn();
startWatching();
startSound();
