// Package rawio reads and writes pipes and sockets without telling Go's scheduler.
//
// A relay sleeps between messages. Its first ordinary system call afterwards wakes the runtime's monitor thread, in case
// the call blocks, and that costs more than relaying the message. docs/performance.md has the figure.
package rawio
