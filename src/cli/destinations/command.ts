import type { Command } from "commander";
import { addExamples, addServiceFlags, lazily } from "../flags.js";

const load = () => import("./run.js");

export function addDestinationCommands(program: Command): void {
  const destinations = program
    .command("destinations")
    .helpCommand(false)
    .description("show where pages are sent, and send a test page");
  addExamples(destinations, "destinations", "destinations test pager");
  addServiceFlags(
    destinations
      .command("list", { isDefault: true })
      .description("list the destinations and their states (the default)")
      .action(lazily(load, "listDestinations")),
    "destinations --format json",
  );
  addServiceFlags(
    destinations
      .command("test")
      .summary("send a test page")
      .description(
        "Send a critical page that is about no patient. It pages whoever the receiver pages. " +
          "The exit status is 1 if the receiver does not take it.",
      )
      .argument("<name>", "the destination's name in the file")
      .action(lazily(load, "testDestination")),
    "destinations test pager",
  );
}
