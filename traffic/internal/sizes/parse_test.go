package sizes

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gselab/switchd/units"
	"gselab/traffic/internal/table"
)

const clean = "0 0\n2000 0.125\n50000 0.5\n3000000 1\n"

func utf16(text string, order unicode.Endianness, bom unicode.BOMPolicy) string {
	encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

var sameAsClean = map[string]string{
	"percent":                  "0 0\n2000 12.5\n50000 50\n3000000 100",
	"percent signs":            "0 0\n2000 12.5%\n50000 50 %\n3000000 100%\n",
	"aligned":                  "  0     0 \n\n2000\t  0.125\n50000 .5\t\n3e6   1.0 \n\n",
	"ns-2":                     "0 1 0\n2000 1 0.125\n50000 1 0.5\n3000000 1 1\n",
	"commas":                   "size,cdf\n0,0\n2000, 0.125\n50000,0.5\n3.00E+06,1\n",
	"semicolons":               "sep=;\nBytes;Anteil\n0;0\n2000;0,125\n50000;0,5\n3000000;1\n;\n",
	"tabs and decimal commas":  "0\t0,000\n2000\t0,125\n50000\t0,500\n3000000\t1,000\n",
	"spaces and decimal comma": "0 0\n2000 0,125\n50000 0,5\n3000000 1\n",
	"quoted":                   "\"size\",\"cdf\"\n\"0\",\"0\"\n\"2000\",\"0,125\"\n50000,\"0,5\"\n3000000,1\n",
	"thousands commas":         "0,0\n\"2,000\",0.125\n\"50,000\",0.5\n\"3,000,000\",1\n",
	"thousands points":         "0;0 %\n2.000;12,5 %\n50.000;50 %\n3.000.000;100 %\n",
	"thousands spaces":         "0;0\n2\u00a0000;0,125\n50\u202f000;0,5\n3 000 000;1\n",
	"thousands apostrophes":    "0;0\n2'000;0.125\n50\u2019000;0.5\n3'000'000;1\n",
	"titles and notes":         "Flow sizes, week 12\n2025 rack survey\n\nsize cdf\n" + clean + "Source: our own trace\n",
	"a numbered title":         "Table 1\nsize cdf\n" + clean,
	"comments":                 "# sizes from 1 KB up\n0 0 # least\n// more\n2000 0.125\n50000 0.5\n3000000 1\n",
	"empty cells":              ",Sizes,,\n,,,\n,0,0,\n,2000,0.125,\n,50000,0.5,\n,3000000,1,\n",
	"labels":                   "0,0,mice\n2000,0.125,mice\n50000,0.5,\n3000000,1,large ones\n",
	"share first":              "cdf,size\n0%,0\n12.5%,2000\n50%,50000\n100%,3000000\n",
	"BOM and CRLF":             "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":                       strings.ReplaceAll(clean, "\n", "\r"),
	"Windows-1252":             "Gr\xf6\xdfe;Anteil\n0;0\n2\xa0000;0,125\n50000;0,5\n3000000;1\n",
	"UTF-16LE":                 utf16(clean, unicode.LittleEndian, unicode.UseBOM),
	"UTF-16BE":                 utf16(clean, unicode.BigEndian, unicode.UseBOM),
	"UTF-16LE without BOM":     utf16(clean, unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-16BE without BOM":     utf16(clean, unicode.BigEndian, unicode.IgnoreBOM),
}

func TestFilesAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	want := []point{{0, 0}, {2000, 0.125}, {50000, 0.5}, {3e6, 1}}
	for name, text := range sameAsClean {
		d, err := Parse([]byte(text), 0)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := slices.Compact(d.points); !slices.Equal(got, want) {
			t.Errorf("%s: read %v", name, got)
		}
	}
}

func TestParsedMeans(t *testing.T) {
	for text, want := range map[string]float64{
		"4096 1":                           4096,
		"100 0\n300 1":                     200,
		"100 0.5\n300 1":                   150,
		"100 1 0\n100 1 0.5\n300 1 1":      150,
		"0 0\n100 1\n200 100":              149,
		"0 0\n100 0.9999999":               50,
		"0.000 0.000\n100.000 1.000":       50,
		"0 0\n100 100\n200 100\nend of it": 50,
	} {
		if d, err := Parse([]byte(text), 0); err != nil || math.Abs(d.Mean()-want) > 1e-9 {
			t.Errorf("%q: got %+v, %v, want mean %v", text, d, err, want)
		}
	}
}

var refused = map[string]string{
	"":                                      "no rows of numbers",
	"size,cdf\n":                            "no rows of numbers",
	"PK\x03\x04\x14\x00\x00":                "save it as CSV",
	"0 0\r\n\r\n10.000 100":                 `line 3: the size "10.000" is ambiguous`,
	"0;0\n1,500;50\n2000;100":               `line 2: the size "1,500" is ambiguous`,
	"1,5;0.5\n2,000;1":                      `line 2: the size "2,000" is ambiguous`,
	"0,0\n100,0,5\n200,1":                   "line 2: \"100 0 5\" is not a size and a share",
	"0,0\n100,1,5\n200,100":                 "line 2: 3 columns follow the 2 of line 1",
	"0,10,0\n1,20,0.5\n2,30,1":              "line 1",
	"1O0 0\n200 0.5\n300 1":                 `line 1: the size "1O0" is not a plain number`,
	"n/a 0\n200 0.5\n300 1":                 `line 1: the size "n/a"`,
	"n/a 0.1\n200 0.5\n300 1":               `line 1: the size "n/a"`,
	"size,cdf\n#N/A,10%\n200,50%\n300,100%": `line 2: the size "#N/A"`,
	"0;0\n#REF!;0,2\n300;1":                 `line 2: the size "#REF!"`,
	"NaN NaN\n200 0.5\n300 1":               `line 1: the size "NaN"`,
	"- 1 0.1\n200 1 0.5\n300 1 1":           `line 1: the size "-"`,
	"0 NaN\n200 0.5\n300 1":                 `line 1: the share "NaN"`,
	"1500\n0 0\n300 1":                      "line 1",
	"0 0\noops\n300 1":                      "line 2",
	"0 0\n10KB 1":                           "line 2: the size \"10KB\" is not a plain number",
	"size (KB),cdf\n0,0\n10,1":              "line 1: the heading gives sizes in KB",
	"size_pkts cdf\n1 0\n10 1":              "line 1: the heading gives sizes in pkts",
	"0 0\n200 0.5\n100 1":                   "line 3: the size is below that of line 2",
	"10 0.2\n20 0.7\n30 0.1":                "line 3: the share is below that of line 2",
	"0 0\n100 0.9":                          "line 2: the shares end at 0.9",
	"0 0%\n100 1%":                          "line 2: the shares end at 1%",
	"0 0\n100 0.5\n200 100%":                "line 2: of this share and that of line 3, only one has a % sign",
	"-5 0\n100 1":                           "line 1: the size -5 is outside",
	"0 0\n1e15 1":                           "line 2: the size 1e+15 is outside",
	"0 0\n1e999 1":                          "line 2: the size",
	"0 0\n100 250":                          "line 2: the share 250 is outside",
	"3\n10 0.5\n20 0.75\n60 1":              "line 1: a number alone is the mean of a file of Homa, whose flows have only the listed sizes, and their mean is 25, not 3",
	"25\n":                                  "line 1",
	"25\n25\n25 1":                          "line 2",
	"0 0\n0.5 1":                            "under one byte",
}

func TestRefusalsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range refused {
		if _, err := Parse([]byte(text), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", text, err, want)
		}
	}
	if _, err := Parse(make([]byte, table.MaxBytes+1), 0); err == nil || !strings.Contains(err.Error(), "larger than 4 MiB") {
		t.Errorf("a large file: %v", err)
	}
}

const homaRows = "200 0.5\n3000 0.875\n50000 1.0\n"

var homaFiles = []string{
	"7475.0\n" + homaRows,
	"\ufeffOur RPCs\r\n7480 # rounded\r\n\r\n" + strings.ReplaceAll(homaRows, "\n", "\r\n"),
	"7.475;\n200;50\n3000;87,5\n50000;100\n",
}

func TestBelowAMeanOnlyTheListedSizesAreDrawn(t *testing.T) {
	for _, text := range homaFiles {
		file, err := Parse([]byte(text), 0)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		drawn := map[units.Bytes]int{}
		for i := range 800 {
			drawn[file.Quantile(float64(i)/800)]++
		}
		if want := map[units.Bytes]int{200: 400, 3000: 300, 50000: 100}; !maps.Equal(drawn, want) || file.Mean() != 7475 || file.Warnings != nil {
			t.Errorf("%q: drew %v, with mean %v and warnings %q", text, drawn, file.Mean(), file.Warnings)
		}
	}
}

const inPackets = "4 1 0\n4 1 0.5\n996 1 1\n"

func TestTheUnitScalesTheSizes(t *testing.T) {
	for text, want := range map[string]float64{
		inPackets:                 252 * 1460,
		"size_pkts cdf\n1 0\n9 1": 5 * 1460,
		"5.5\n1 0.5\n10 1":        5.5 * 1460,
		"0 0\n0.5 1":              365,
	} {
		if file, err := Parse([]byte(text), 1460); err != nil || file.Mean() != want || file.Warnings != nil {
			t.Errorf("%q: got %+v, %v, want mean %v", text, file, err, want)
		}
	}
	if _, err := Parse([]byte("0 0\n2000 1"), units.GiB); err == nil || !strings.Contains(err.Error(), "check size_unit") {
		t.Errorf("flows of 2000 GiB: %v", err)
	}
}

var warnedOf = map[string]string{
	inPackets:                    "line 1: sizes from 4 to 996 look like packets, and are read as bytes, with a mean of 252; add size_unit: 1460B",
	"0 0\n7 0.5\n20000 1":        "look like packets",
	"100 1 0\n30000 1 1":         "look like packets",
	"5.5\n1 0.5\n10 1":           "look like packets",
	"# 7475.0\n" + homaRows:      "line 1: this has the mean of flows with only the listed sizes",
	"mean 7475\n" + homaRows:     "line 1: this has the mean of flows with only the listed sizes",
	"# mean 4012.5\n" + homaRows: "",
	"2 0.1\n3000000 1":           "",
	"9000 1 0\n500000 1 1":       "",
	"100 1 0\n1000000000 1 1":    "",
}

func TestWhatMayBeMisreadIsWarnedOf(t *testing.T) {
	for text, want := range warnedOf {
		file, err := Parse([]byte(text), 0)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got := strings.Join(file.Warnings, "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: warned %q, want %q", text, got, want)
		}
	}
	if file, err := Parse([]byte(inPackets), 1); err != nil || file.Warnings != nil {
		t.Errorf("with a unit of one byte: %+v, %v", file, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range sameAsClean {
		f.Add([]byte(text), uint16(0))
	}
	for _, text := range slices.Concat(homaFiles, slices.Collect(maps.Keys(refused)), slices.Collect(maps.Keys(warnedOf))) {
		f.Add([]byte(text), uint16(0))
		f.Add([]byte(text), uint16(1460))
	}
	f.Fuzz(func(t *testing.T, data []byte, unit uint16) {
		d, err := Parse(data, units.Bytes(unit))
		if err != nil {
			return
		}
		least, median, most := d.Quantile(0), d.Quantile(0.5), d.Quantile(math.Nextafter(1, 0))
		if least < 1 || median < least || most < median || most > Max || !(d.Mean() >= 1 && d.Mean() <= float64(Max)+1) {
			t.Fatalf("sizes %d, %d, %d with mean %v", least, median, most, d.Mean())
		}
	})
}
