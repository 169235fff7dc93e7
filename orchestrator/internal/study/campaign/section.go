package campaign

import "slices"

// Section is a table in words, such as an analysis adds to the terminal and the report. Its figures are in a CSV file too.
type Section struct {
	Title string `json:"title"`
	// Note says how to read the table.
	Note    string     `json:"note,omitempty"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
	// File is the CSV file in the campaign's folder.
	File string `json:"file,omitempty"`
	// Leads puts the section ahead of the comparison's own tables.
	Leads bool `json:"leads,omitempty"`
	// ReportOnly keeps it out of the terminal, which has shown as much already.
	ReportOnly bool `json:"report_only,omitempty"`
}

// WithoutEmptyColumns drops the columns in which no row has a text. It reuses the rows of s.
func (s Section) WithoutEmptyColumns() Section {
	for column := len(s.Columns) - 1; column >= 0; column-- {
		if slices.ContainsFunc(s.Rows, func(row []string) bool { return row[column] != "" }) {
			continue
		}
		s.Columns = slices.Delete(s.Columns, column, column+1)
		for i, row := range s.Rows {
			s.Rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return s
}
