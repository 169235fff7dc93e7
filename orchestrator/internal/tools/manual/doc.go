// Package manual has only tests, which follow README.md, CONTRIBUTING.md and
// docs/ as a reader would. Each page runs from top to bottom, in an empty
// folder with bin/ in it.
//
//   - A block marked sh, or an unmarked or indented one that starts with a
//     program, is commands. Each must exit with 0, or with the status that a
//     comment "# exit status N" gives it.
//   - An unmarked block right after commands, or after a paragraph that ends
//     with "prints:", is part of their output, and so is what follows a line
//     with a "$ " prompt. A line "..." stands for any lines.
//   - A block after a paragraph that ends with "`NAME.EXT`:" is that file. If
//     the sentence has "the end of", it is appended.
//   - Every YAML block must be a valid lab or campaign, or a part of a lab.
//   - A command in running text, or a synopsis with [brackets], must name real
//     subcommands, flags, labs, campaigns, targets and tests.
//
// standIns lists the commands that cannot run as written, and what runs instead.
package manual
