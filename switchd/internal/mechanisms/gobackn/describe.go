// Package gobackn is RoCE's standard recovery.
package gobackn

import (
	"gselab/switchd/internal/recovery"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:    mechanism.LossRecovery,
		Name:    "go-back-n",
		Summary: "all that follows a lost packet is sent again",
		Recovery: &mechanism.Recovery{
			NewSender: func() mechanism.RecoverySender { return new(recovery.InOrder) },
			NewReceiver: func(mechanism.RecoveryParameters, *mechanism.Lateness) mechanism.RecoveryReceiver {
				return new(receiver)
			},
		},
	})
}
