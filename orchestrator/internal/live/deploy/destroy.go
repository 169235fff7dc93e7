package deploy

import (
	"context"
	"errors"
)

// DestroyVirtual removes the virtual lab in folder that has this name or ID, and returns its name if there is one.
func DestroyVirtual(ctx context.Context, folder, name string, m Monitor) (removed []string, err error) {
	return destroyVirtual(ctx, folder, m, func(h home) bool { return h.name == name || h.id() == name })
}

// DestroyAllVirtual removes every virtual lab in folder, and returns their names.
func DestroyAllVirtual(ctx context.Context, folder string, m Monitor) (removed []string, err error) {
	return destroyVirtual(ctx, folder, m, func(home) bool { return true })
}

func destroyVirtual(ctx context.Context, folder string, m Monitor, wanted func(home) bool) (removed []string, err error) {
	all, err := homes(folder)
	failures := []error{err}
	for _, h := range all {
		if !wanted(h) {
			continue
		}
		if err := destroyHome(ctx, h, m); err != nil {
			failures = append(failures, err)
			continue
		}
		removed = append(removed, h.name)
	}
	return removed, errors.Join(failures...)
}

// destroyHome ends the lab's process, which removes what it can. It then holds the name, so that it cannot remove a successor's files.
func destroyHome(ctx context.Context, h home, m Monitor) error {
	lock, err := openName(h.folder, h.name)
	if err != nil {
		return err
	}
	if err = lock.takeOver(ctx); err == nil {
		err = h.remove(ctx, m)
	}
	return errors.Join(err, lock.close())
}
