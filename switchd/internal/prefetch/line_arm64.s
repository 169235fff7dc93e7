#include "textflag.h"

TEXT ·line(SB), NOSPLIT, $0-8
	MOVD p+0(FP), R0
	PRFM (R0), PLDL1KEEP
	RET

TEXT ·lines(SB), NOSPLIT, $0-16
	MOVD first+0(FP), R2
	MOVD count+8(FP), R3

span:
	MOVD (R2), R0
	MOVD 8(R2), R1
	ADD  R0, R1
	AND  $~63, R0

next:
	PRFM (R0), PLDL2KEEP
	ADD  $64, R0
	CMP  R1, R0
	BLO  next
	ADD  $16, R2
	SUB  $1, R3
	CBNZ R3, span
	RET
