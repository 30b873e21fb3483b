#include "textflag.h"

// Both kernels keep six rows of sums in twelve registers. For each input they load two registers of weights, and add
// them to every row, scaled by that row's input.
//
// SI and R8 point into rows 0 and 3 of in, whose stride is AX. BX walks the panel, and CX counts its inputs.
// DX is the bias. DI walks the rows of out, whose stride is R9.

#define START(bias0, bias1, sum0, sum1) \
	VMOVAPS bias0, sum0; \
	VMOVAPS bias1, sum1

#define ADD(input, scale, weights0, weights1, sum0, sum1) \
	VBROADCASTSS input, scale;          \
	VFMADD231PS  weights0, scale, sum0; \
	VFMADD231PS  weights1, scale, sum1

#define STORE(sum0, sum1, width) \
	VMOVUPS sum0, (DI);      \
	VMOVUPS sum1, width(DI); \
	ADDQ    R9, DI

// func avx512Kernel(in []float32, inStride int, panel, bias, out []float32, outStride int)
TEXT ·avx512Kernel(SB), NOSPLIT, $0-112
	MOVQ in_base+0(FP), SI
	MOVQ inStride+24(FP), AX
	MOVQ panel_base+32(FP), BX
	MOVQ panel_len+40(FP), CX
	MOVQ bias_base+56(FP), DX
	MOVQ out_base+80(FP), DI
	MOVQ outStride+104(FP), R9
	SHLQ $2, AX
	SHLQ $2, R9
	SHRQ $5, CX
	LEAQ (SI)(AX*2), R8
	ADDQ AX, R8

	VMOVUPS (DX), Z0
	VMOVUPS 64(DX), Z1
	START(Z0, Z1, Z2, Z3)
	START(Z0, Z1, Z4, Z5)
	START(Z0, Z1, Z6, Z7)
	START(Z0, Z1, Z8, Z9)
	START(Z0, Z1, Z10, Z11)

input:
	VMOVUPS    (BX), Z12
	VMOVUPS    64(BX), Z13
	PREFETCHT0 4096(BX)
	PREFETCHT0 4160(BX)
	ADD((SI), Z14, Z12, Z13, Z0, Z1)
	ADD((SI)(AX*1), Z14, Z12, Z13, Z2, Z3)
	ADD((SI)(AX*2), Z14, Z12, Z13, Z4, Z5)
	ADD((R8), Z14, Z12, Z13, Z6, Z7)
	ADD((R8)(AX*1), Z14, Z12, Z13, Z8, Z9)
	ADD((R8)(AX*2), Z14, Z12, Z13, Z10, Z11)
	ADDQ       $4, SI
	ADDQ       $4, R8
	ADDQ       $128, BX
	DECQ       CX
	JNZ        input

	STORE(Z0, Z1, 64)
	STORE(Z2, Z3, 64)
	STORE(Z4, Z5, 64)
	STORE(Z6, Z7, 64)
	STORE(Z8, Z9, 64)
	STORE(Z10, Z11, 64)
	VZEROUPPER
	RET

// func avx2Kernel(in []float32, inStride int, panel, bias, out []float32, outStride int)
// Its registers are half as wide, so it does the tile in two halves. R10 is the offset of the half.
TEXT ·avx2Kernel(SB), NOSPLIT, $0-112
	MOVQ inStride+24(FP), AX
	MOVQ outStride+104(FP), R9
	SHLQ $2, AX
	SHLQ $2, R9
	XORQ R10, R10

half:
	MOVQ in_base+0(FP), SI
	MOVQ panel_base+32(FP), BX
	MOVQ panel_len+40(FP), CX
	MOVQ bias_base+56(FP), DX
	MOVQ out_base+80(FP), DI
	ADDQ R10, BX
	ADDQ R10, DX
	ADDQ R10, DI
	SHRQ $5, CX
	LEAQ (SI)(AX*2), R8
	ADDQ AX, R8

	VMOVUPS (DX), Y0
	VMOVUPS 32(DX), Y1
	START(Y0, Y1, Y2, Y3)
	START(Y0, Y1, Y4, Y5)
	START(Y0, Y1, Y6, Y7)
	START(Y0, Y1, Y8, Y9)
	START(Y0, Y1, Y10, Y11)

input:
	VMOVUPS    (BX), Y12
	VMOVUPS    32(BX), Y13
	PREFETCHT0 4096(BX)
	ADD((SI), Y14, Y12, Y13, Y0, Y1)
	ADD((SI)(AX*1), Y14, Y12, Y13, Y2, Y3)
	ADD((SI)(AX*2), Y14, Y12, Y13, Y4, Y5)
	ADD((R8), Y14, Y12, Y13, Y6, Y7)
	ADD((R8)(AX*1), Y14, Y12, Y13, Y8, Y9)
	ADD((R8)(AX*2), Y14, Y12, Y13, Y10, Y11)
	ADDQ       $4, SI
	ADDQ       $4, R8
	ADDQ       $128, BX
	DECQ       CX
	JNZ        input

	STORE(Y0, Y1, 32)
	STORE(Y2, Y3, 32)
	STORE(Y4, Y5, 32)
	STORE(Y6, Y7, 32)
	STORE(Y8, Y9, 32)
	STORE(Y10, Y11, 32)
	ADDQ $64, R10
	CMPQ R10, $128
	JNE  half
	VZEROUPPER
	RET
