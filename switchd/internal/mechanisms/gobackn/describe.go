// Package gobackn is RoCE's standard recovery.
package gobackn

import (
	"gselab/switchd/internal/recovery"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.LossRecovery,
		Name:     "go-back-n",
		Summary:  "all that follows a lost packet is sent again",
		Recovery: &recovery.GoBackN,
	})
}
