// Package guards has only tests. They hold what no change may alter unnoticed.
package guards
