#include "textflag.h"

TEXT ·line(SB), NOSPLIT, $0-8
	MOVQ p+0(FP), AX
	PREFETCHT0 (AX)
	RET

TEXT ·lines(SB), NOSPLIT, $0-16
	MOVQ first+0(FP), CX
	MOVQ count+8(FP), DX

span:
	MOVQ (CX), AX
	MOVQ 8(CX), BX
	ADDQ AX, BX
	ANDQ $~63, AX

next:
	PREFETCHT0 (AX)
	ADDQ $64, AX
	CMPQ AX, BX
	JB   next
	ADDQ $16, CX
	DECQ DX
	JNZ  span
	RET
