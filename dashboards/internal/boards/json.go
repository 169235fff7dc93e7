package boards

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const (
	tag = "gselab"
	// scrapeInterval is the least step, from which Grafana derives the window of rates.
	scrapeInterval = "1s"
	// Two panels share a row of Grafana's 24 columns.
	panelWidth, panelHeight = 12, 8
	// grafanaTime is the form in which Grafana itself saves an absolute time.
	grafanaTime = "2006-01-02T15:04:05.000Z"
)

var source = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// JSON renders the board with a colour per scheme. If from is zero, it follows the present.
func (b Board) JSON(colours map[string]string, from, to time.Time) ([]byte, error) {
	builder := dashboard.NewDashboardBuilder(b.title) //nolint:staticcheck // the pinned Grafana has its successor only as an experiment
	builder.Uid(b.UID).Tags([]string{tag}).
		Description("Rates and durations are in lab time.").
		Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("Dashboards").Type(dashboard.DashboardLinkTypeDashboards).
			Tags([]string{tag}).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Prometheus").Type("prometheus")).
		WithVariable(variable("lab", clockName).Regex(labPattern)).
		WithVariable(anyOf(variable("scheme", clockName+"{"+ofLab+"}"))).
		WithVariable(anyOf(variable("node", clockName+"{"+ofScheme+"}"))).
		Annotation(dashboard.NewAnnotationQueryBuilder().Name("Faults").Datasource(source).Enable(true).IconColor("#9da7b6").
			Expr(faultMarks()).Step(scrapeInterval).TitleFormat("{{kind}}").TextFormat("{{target}}"))
	if from.IsZero() {
		builder.Time("now-5m", "now").Refresh("5s")
	} else {
		builder.Time(from.UTC().Format(grafanaTime), to.UTC().Format(grafanaTime))
	}
	for i, p := range b.panels {
		builder.WithPanel(p.builder(uint32(i+1), colours))
	}
	built, err := builder.Build()
	if err != nil {
		return nil, err
	}
	// By default the SDK puts these into a menu, where nobody looks.
	for i := range built.Links {
		built.Links[i].Placement = nil
	}
	for i := range built.Annotations.List {
		built.Annotations.List[i].Placement = nil
	}
	text, err := json.MarshalIndent(built, "", "  ")
	return append(text, '\n'), err
}

func variable(label, selector string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(label).Datasource(source).
		Query(dashboard.StringOrMap{String: new("label_values(" + selector + ", " + label + ")")}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortNaturalAsc).AllowCustomValue(false)
}

// anyOf lets the user choose several values, and starts with all.
func anyOf(v *dashboard.QueryVariableBuilder) *dashboard.QueryVariableBuilder {
	return v.Multi(true).IncludeAll(true).AllValue(".*").Current(dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: new("All")},
		Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	})
}

func (p panel) builder(id uint32, colours map[string]string) cog.Builder[dashboard.Panel] {
	var targets []cog.Builder[variants.Dataquery]
	for i, q := range p.queries {
		target := prometheus.NewDataqueryBuilder().RefId(string(rune('A' + i))).Datasource(source).
			Expr(q.expr).LegendFormat(q.legend).Interval(scrapeInterval).Range()
		if p.bars {
			target.Instant()
		}
		targets = append(targets, target)
	}
	byName := dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdPaletteClassicByName)
	if p.bars {
		// Without a display name, a lone bar has no name.
		return bargauge.NewPanelBuilder().Id(id).Title(p.title).Description(p.help).Span(panelWidth).Height(panelHeight).
			Datasource(source).Targets(targets).Unit(p.unit).Min(0).ColorScheme(byName).Overrides(schemeColours(colours)).
			DisplayName(p.queries[0].displayName()).Orientation(common.VizOrientationHorizontal).DisplayMode(common.BarGaugeDisplayModeBasic).
			ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
	}
	return timeseries.NewPanelBuilder().Id(id).Title(p.title).Description(p.help).Span(panelWidth).Height(panelHeight).
		Datasource(source).Targets(targets).Unit(p.unit).AxisSoftMin(0).ColorScheme(byName).LineWidth(2).
		Overrides(append(schemeColours(colours), dashedSecondQuery())).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
}

type override = cog.Builder[dashboard.DashboardFieldConfigSourceOverrides]

func newOverride(matcher, options, property string, value any) override {
	return dashboard.NewDashboardFieldConfigSourceOverridesBuilder().
		Matcher(dashboard.MatcherConfig{Id: matcher, Options: options}).
		Properties([]dashboard.DynamicConfigValue{{Id: property, Value: value}})
}

func schemeColours(colours map[string]string) []override {
	var all []override
	for _, scheme := range slices.Sorted(maps.Keys(colours)) {
		colour := dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: new(colours[scheme])}
		all = append(all, newOverride("byRegexp", "/^"+regexp.QuoteMeta(scheme)+"( .*)?$/", "color", colour))
	}
	return all
}

// dashedSecondQuery tells apart two lines of one scheme, which have one colour.
func dashedSecondQuery() override {
	return newOverride("byFrameRefID", "B", "custom.lineStyle", common.LineStyle{Fill: new(common.LineStyleFillDash), Dash: []float64{7, 3}})
}
