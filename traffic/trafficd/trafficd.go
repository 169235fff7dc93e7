// Package trafficd is the program that runs one host of a container lab: a NIC, and the player that drives it.
package trafficd

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"gselab/switchd/daemon"
	"gselab/traffic"
)

// Main is the whole of the program. It does not return.
func Main() {
	gob.Register([]traffic.ServerTransfer{})
	gob.Register(traffic.ServerNotice{})
	daemon.Main(newPlayer)
}

// player takes a traffic.Script and makes traffic.Reports, both gob-encoded.
type player struct {
	*traffic.Player
	// told says that a report has gone, and the others what the last one said.
	told, idle, working bool
}

func newPlayer(encoded []byte) (daemon.Application, error) {
	script, err := decode(encoded)
	return &player{Player: traffic.NewPlayer(script)}, err
}

func decode(encoded []byte) (script traffic.Script, err error) {
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&script); err != nil {
		return script, fmt.Errorf("reading the script: %w", err)
	}
	return script, nil
}

func (p *player) Extend(encoded []byte) error {
	sequel, err := decode(encoded)
	if err == nil {
		p.Player.Extend(sequel)
	}
	return err
}

func (p *player) TakePosted() any {
	if transfers := p.TakeTransfers(); len(transfers) > 0 {
		return transfers
	}
	return nil
}

func (p *player) TakeNotice(notice any) error {
	n, known := notice.(traffic.ServerNotice)
	if !known {
		return fmt.Errorf("a %T is no notice from a server", notice)
	}
	p.Hear(&n)
	return nil
}

func (p *player) Report() ([]byte, error) {
	news := p.Player.Report()
	if len(news.Ended)+len(news.Lost)+len(news.Posted)+len(news.Marks) == 0 && p.told && news.Idle == p.idle && news.Working == p.working {
		return nil, nil
	}
	p.told, p.idle, p.working = true, news.Idle, news.Working
	var report bytes.Buffer
	err := gob.NewEncoder(&report).Encode(news)
	return report.Bytes(), err
}
