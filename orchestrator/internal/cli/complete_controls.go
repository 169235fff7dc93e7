package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/config/spelling"
)

// completionTimeout keeps a busy lab from holding up the shell.
var completionTimeout = time.Second

// settings completes the arguments of set.
func (d deployedLabs) settings(args []string, typed string) []string {
	keys := assignments(0)([]string{d.labMeant(args).LabFile()}, typed)
	keys = slices.DeleteFunc(keys, func(key string) bool { return !lab.IsSetting(key) || strings.HasSuffix(key, newEntry) })
	return slices.Concat(inTurn(d.names)(args, typed), keys)
}

// faults completes the number of a fault that can be ended.
func (d deployedLabs) faults(args []string, _ string) (numbers []string) {
	name, _ := d.cutLab(args)
	record, err := d.find(name)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
	defer cancel()
	status, _ := record.Client().Status(ctx) // it is empty after a failure
	for _, f := range status.Active {
		numbers = append(numbers, fmt.Sprintf("%d\t%s of %s", f.ID, f.Kind, spelling.Printable(f.Target)))
	}
	return numbers
}
