package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/schema"
	"gselab/switchd/config/spelling"
)

var schemaKinds = []string{"lab", "campaign"}

func exportSchemaCommand(c console, f *exportFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "schema [lab|campaign]",
		Short: "The JSON Schema of lab files, or of campaign files, for an editor",
		Long: `Write the JSON Schema of lab files, or of campaign files. An editor with
yaml-language-server completes and checks a file whose first line is

  # yaml-language-server: $schema=lab.schema.json`,
		Example: `  gselab export schema -o lab.schema.json
  gselab export schema campaign -o campaign.schema.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			switch kind := cmp.Or(strings.Join(args, ""), "lab"); kind {
			case "lab":
				return f.write(c, schema.Lab())
			case "campaign":
				return f.write(c, schema.Campaign())
			default:
				return input.Bad(spelling.Unknown("kind of file", kind, schemaKinds))
			}
		},
	}
}
