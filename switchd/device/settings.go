package device

import "gselab/switchd/units"

// Settings are a scheme: one mechanism per axis, and their parameters.
//
// The tags are the lab file's vocabulary: yaml is the key, help describes it,
// min and max bound it, oneof lists its choices, and auto says that zero leaves
// the value to the device. The choices of an axis come from switchd.Choices.
type Settings struct {
	LoadBalancing     string `yaml:"load_balancing" help:"How a switch picks among equal-cost next hops."`
	FabricScheduling  string `yaml:"fabric_scheduling" help:"Where packets wait for a grant before they cross the fabric."`
	FlowControl       string `yaml:"flow_control" help:"How a link is kept from overrunning its receiver."`
	PortScheduling    string `yaml:"port_scheduling" help:"How priorities share a port."`
	Marking           string `yaml:"marking" help:"How switches signal congestion in passing packets."`
	CongestionControl string `yaml:"congestion_control" help:"How a NIC sets the rate of a queue pair."`
	LossRecovery      string `yaml:"loss_recovery" help:"How a NIC resends what was lost."`
	LinkRecovery      string `yaml:"link_recovery" help:"Whether each link resends what it loses."`
	// An empty PathChoice is fixed, and an empty Transport roce.
	PathChoice string `yaml:"path_choice" help:"How a NIC picks the entropy, and so the path, of each packet."`
	Transport  string `yaml:"transport" help:"The protocol that carries a NIC's messages."`

	Switch  SwitchSettings  `yaml:"switch"`
	Queues  QueueSettings   `yaml:"queues"`
	Balance BalanceSettings `yaml:"balance"`
	NIC     NICSettings     `yaml:"nic"`
	PFC     PFCSettings     `yaml:"pfc"`
	ECN     ECNSettings     `yaml:"ecn"`
	DCQCN   DCQCNSettings   `yaml:"dcqcn"`
	GSE     GSESettings     `yaml:"gse"`
	GSOS    GSOSSettings    `yaml:"gsos"`

	Credits      CreditSettings       `yaml:"credits"`
	Status       StatusSettings       `yaml:"status"`
	Retry        RetrySettings        `yaml:"retry"`
	Micropackets MicropacketSettings  `yaml:"micropackets"`
	Arbitration  ArbitrationSettings  `yaml:"arbitration"`
	FECN         FECNSettings         `yaml:"fecn"`
	CCT          CCTSettings          `yaml:"cct"`
	Injection    InjectionSettings    `yaml:"injection"`
	TCP          TCPSettings          `yaml:"tcp"`
	Manager      ManagerSettings      `yaml:"manager"`
	FibreChannel FibreChannelSettings `yaml:"fibre_channel"`
	ST           STSettings           `yaml:"st"`

	// Added has the other sections that NewSection has registered.
	Added AddedSettings `yaml:"-" json:"-"`
}

// SwitchSettings describe the switch's hardware.
type SwitchSettings struct {
	Buffer         units.Bytes `yaml:"buffer" min:"16KiB" max:"1024GiB" help:"Packet memory of one switch: queues, headroom, DGSQs and reordering."`
	Latency        units.Time  `yaml:"latency" min:"0ns" max:"1ms" assumed:"0ns..1us" help:"Time from a frame's last bit in to its being queued."`
	DetectionDelay units.Time  `yaml:"detection_delay" min:"0ns" max:"10s" assumed:"0.1x..10x" help:"Time for either end to notice that a link went down or came back."`
	Keepalive      units.Time  `yaml:"keepalive" min:"0ns" max:"10s" assumed:"0.2x..4x" help:"Time between probes of a link that is sent on and silent; three unanswered take it out of use. 0 sends none."`
	Alpha          float64     `yaml:"alpha" min:"0.001" max:"64" help:"A lossy queue may hold this multiple of the free shared buffer."`
}

// NICSettings describe the RoCE transport.
type NICSettings struct {
	Payload          units.Bytes `yaml:"payload" min:"256" max:"4096" help:"Message bytes per packet, a multiple of 4."`
	AckTimeout       units.Time  `yaml:"ack_timeout" min:"0ns" max:"60s" auto:"true" help:"Time without progress after which a sender resends. auto suits it to the path, and has probes find losses sooner."`
	RetryLimit       int         `yaml:"retry_limit" min:"0" max:"1000000" help:"Timeouts in a row that a flow survives."`
	QueuePairs       int         `yaml:"queue_pairs" min:"1" max:"256" help:"Queue pairs that a message is spread over, each with its own path and rate."`
	Window           units.Bytes `yaml:"window" min:"0" max:"1024GiB" help:"Most unacknowledged message bytes per queue pair; 0 is no limit."`
	AckEvery         int         `yaml:"ack_every" min:"1" max:"65536" assumed:"1..8" help:"Packets per ACK."`
	AcksWithData     bool        `yaml:"acks_with_data" help:"Whether ACKs and NAKs travel at their data's priority, and not ahead of it with the CNPs."`
	Classify         string      `yaml:"classify" oneof:"dscp pcp" help:"Where a packet carries its priority: in the IP header, or in a VLAN tag of 4 more bytes."`
	Framing          string      `yaml:"framing" oneof:"rocev2 rocev1" help:"What carries the transport: IP and UDP, or at layer 2 a GRH."`
	ShortMessage     units.Bytes `yaml:"short_message" min:"0" max:"1GiB" help:"A message of priority 3 up to this size goes at priority 5, and so on a channel of its own; 0 moves none."`
	Striping         bool        `yaml:"striping" help:"Whether a host with several links spreads each message over all of them."`
	MessageCredits   bool        `yaml:"message_credits" help:"Whether ACKs carry the number of receive buffers, and a SEND waits for one in place of risking an RNR NAK."`
	ReorderTolerance units.Time  `yaml:"reorder_tolerance" min:"0ns" max:"60s" auto:"true" assumed:"1x 4x 16x" help:"Under selective repeat, how late a packet must be before it is asked for again; auto suits it to the path and its queues."`
	ReceiveBuffers   int         `yaml:"receive_buffers" min:"0" max:"1000000" help:"Receive buffers for SENDs, shared by a NIC's queue pairs; 0 is no limit."`
	RepostTime       units.Time  `yaml:"repost_time" min:"0ns" max:"1s" help:"Time that the application takes to post a used receive buffer again."`
	RNRWait          units.Time  `yaml:"rnr_wait" min:"10us" max:"655.36ms" help:"Wait that an RNR NAK asks for, rounded up to one of InfiniBand's."`
	RNRRetryLimit    int         `yaml:"rnr_retry_limit" min:"0" max:"1000000" help:"RNR NAKs in a row that a flow survives."`

	Latency units.Time `yaml:"latency,omitempty" json:",omitempty" min:"0ns" max:"10ms" help:"Time that a posted message takes to reach the NIC, and news of its completion or its arrival to reach the application."`
	Rate    units.Rate `yaml:"rate,omitempty" json:",omitempty" min:"0" max:"12.8Tbps" help:"Most wire bytes of data that a host sends on all its links together, and most that it takes in, as a rate; 0 is no limit."`
}

// PFCSettings describe priority flow control.
type PFCSettings struct {
	Priorities   []int       `yaml:"priorities" help:"The lossless priorities, from 0 to 7. Each has its own headroom."`
	Alpha        float64     `yaml:"alpha" min:"0.001" max:"64" help:"A port is paused when it holds this multiple of the free shared buffer."`
	Threshold    units.Bytes `yaml:"threshold" min:"0" max:"1024GiB" help:"A fixed XOFF threshold per port and priority, in the place of alpha; 0 keeps the dynamic one."`
	Headroom     units.Bytes `yaml:"headroom" min:"0" max:"1GiB" auto:"true" help:"Memory per port and priority for what arrives after XOFF; auto computes it from the link."`
	ResumeOffset units.Bytes `yaml:"resume_offset" min:"0" max:"1GiB" help:"XON is sent this far below the XOFF threshold."`
	Quanta       int         `yaml:"quanta" min:"256" max:"65535" help:"Length of a pause, in 512 bit times. It is renewed half way."`

	Watchdog        string     `yaml:"watchdog" oneof:"off drop forward alert" help:"What a switch does with a queue that stays paused: nothing, discard its frames, ignore the pauses, or only count it."`
	DetectionTime   units.Time `yaml:"detection_time" min:"1us" max:"60s" help:"Unbroken pause after which the watchdog acts."`
	RestorationTime units.Time `yaml:"restoration_time" min:"1us" max:"60s" help:"Time without an XOFF after which the watchdog lets go."`
}

// ECNSettings describe RED marking. Thresholds are for 100 Gb/s and scale with the port's rate.
type ECNSettings struct {
	Kmin units.Bytes    `yaml:"kmin" min:"0" max:"1024GiB" help:"Queue depth, at 100 Gb/s, where marking starts."`
	Kmax units.Bytes    `yaml:"kmax" min:"0" max:"1024GiB" help:"Queue depth, at 100 Gb/s, above which every packet is marked."`
	Pmax units.Fraction `yaml:"pmax" min:"0%" max:"100%" help:"Marking probability at kmax."`

	LeastBDP units.Fraction `yaml:"least_bdp" min:"0%" max:"100%" help:"Share of a port's rate times its round trip to which kmax is raised if it is less, and kmin in proportion."`
}

// DCQCNSettings describe DCQCN. Rate steps are for 100 Gb/s and scale with the NIC's rate.
type DCQCNSettings struct {
	CNPGap            units.Time     `yaml:"cnp_gap" min:"0us" max:"1s" help:"Least time between two CNPs for one queue pair."`
	DeferCNPs         bool           `yaml:"defer_cnps" help:"Whether a mark that comes within the gap is answered at its end, and not ignored."`
	G                 float64        `yaml:"g" min:"0.000001" max:"1" help:"Gain of the congestion estimate alpha."`
	InitialAlpha      float64        `yaml:"initial_alpha" min:"0" max:"1" help:"Alpha at the first CNP."`
	AlphaInterval     units.Time     `yaml:"alpha_interval" min:"100ns" max:"1s" help:"Period of alpha's update."`
	FirstRate         units.Rate     `yaml:"first_rate" min:"0" max:"100Gbps" help:"Rate and target that the first CNP sets before its cut, at 100 Gb/s; 0 leaves them at line rate."`
	DecreaseInterval  units.Time     `yaml:"decrease_interval" min:"100ns" max:"1s" help:"Least time between two rate cuts. dcqcn-paper ignores it, and cuts at every CNP."`
	DecreaseGain      float64        `yaml:"decrease_gain" min:"0" max:"1" help:"A cut takes alpha times this share of the rate."`
	MinDecreaseFactor units.Fraction `yaml:"min_decrease_factor" min:"0%" max:"100%" help:"Least share of the rate that a cut leaves."`
	ClampTarget       string         `yaml:"clamp_target" oneof:"always after-increase after-bytes" help:"When a cut first lowers the target to the rate: always, after any increase since the last cut, or only after one by the byte counter."`
	IncreaseInterval  units.Time     `yaml:"increase_interval" min:"1us" max:"1s" help:"Period of rate increases."`
	ByteCounter       units.Bytes    `yaml:"byte_counter" min:"0" max:"1024GiB" help:"Wire bytes after which the rate is increased, beside the timer; 0 is no byte counter."`
	FastRecovery      int            `yaml:"fast_recovery" min:"0" max:"1000" help:"The threshold F: while the counts of increases are below it, they only close the gap to the target rate."`
	AdditiveIncrease  units.Rate     `yaml:"additive_increase" min:"1Mbps" max:"100Gbps" help:"First step of the target rate, at 100 Gb/s."`
	HyperIncrease     units.Rate     `yaml:"hyper_increase" min:"1Mbps" max:"100Gbps" help:"Later steps of the target rate, at 100 Gb/s."`
	MinRate           units.Rate     `yaml:"min_rate" min:"1Mbps" max:"100Gbps" help:"Lowest rate of a queue pair, at 100 Gb/s."`
}

// GSESettings describe Global Scheduling Ethernet.
type GSESettings struct {
	Header                string      `yaml:"header" oneof:"after-mac after-ip outer in-mac" assumed:"after-mac after-ip outer in-mac" help:"Where a packet carries the GSE header."`
	ParseDelay            units.Time  `yaml:"parse_delay" min:"0ns" max:"1ms" assumed:"0ns..100ns" help:"Time that each switch takes to read the GSE header."`
	Priorities            int         `yaml:"priorities" min:"1" max:"8" help:"DGSQs per source and destination port: 8, 4, 2 or 1."`
	DGSQs                 string      `yaml:"dgsqs" oneof:"on-demand on-congestion" help:"Whether a GSP makes a DGSQ for the first packet, or only once there is congestion."`
	MaxDGSQs              int         `yaml:"max_dgsqs" min:"1" max:"1000000" help:"Most DGSQs in one GSP."`
	Push                  units.Bytes `yaml:"push" min:"0" max:"64MiB" help:"Wire bytes that a DGSQ may send ahead of its grants."`
	ExtraPush             float64     `yaml:"extra_push" min:"0" max:"16" help:"Round trips of data that a DGSQ may send ahead instead, while it has its port to itself. 0 keeps to push, and so does a push of 0."`
	MeterGrants           bool        `yaml:"meter_grants" help:"Whether the switches on the way hold grants to their links' capacity, and weight paths by them."`
	Backpressure          string      `yaml:"backpressure" oneof:"port gsp off" help:"What a congested GSF has held back: what goes through its port, all that goes to that GSP, or nothing."`
	BackpressureThreshold units.Bytes `yaml:"backpressure_threshold" min:"0" max:"1GiB" auto:"true" assumed:"0.5x..2x" help:"Queue at which a GSF's port counts as congested; auto suits it to the link and the buffer."`
	Waterline             units.Bytes `yaml:"waterline" min:"0" max:"1GiB" auto:"true" help:"Depth at which a DGSQ is fed back to its NIC; auto follows the rate that it is granted."`
	PKTCSize              units.Bytes `yaml:"pktc_size" min:"256" max:"1MiB" help:"Most bytes in a PKTC, and in a grant. It holds at least one full frame."`
	IngressLimit          units.Bytes `yaml:"ingress_limit" min:"0" max:"1GiB" auto:"true" assumed:"0.5x..2x" help:"Bytes that one host may have waiting in its GSP before it is paused; auto suits it to the fabric."`
	ReorderWait           units.Time  `yaml:"reorder_wait" min:"0ns" max:"1s" auto:"true" assumed:"1x 4x 16x" help:"Longest wait of a packet for an earlier one; auto suits it to the fabric."`
	GrantTimeout          units.Time  `yaml:"grant_timeout" min:"0ns" max:"1s" auto:"true" assumed:"0.5x..2x" help:"Silence after which a request is repeated; after twice that, an unused grant is reclaimed. auto suits it to the fabric."`
	LevelStep             units.Time  `yaml:"level_step" min:"1ns" max:"1s" assumed:"0.25x..4x" help:"Backlog of a port, in time, that makes one congestion level."`
	Window                float64     `yaml:"window" min:"0.5" max:"64" help:"Granted bytes under way to a port, in round trips of the fabric."`
}
