(* Every function that a statement can mention and Coq's standard library lacks. To know what a lemma
   says, read this file: the rest of the library only helps to prove it.

   All of them are total. Where one has no value on paper, a statement says so by a condition of its own. *)
From Coq Require Export Reals.
From Coq Require Import ClassicalDescription.
From Coquelicot Require Hierarchy Derive RInt.
Open Scope R_scope.

Definition floor (x : R) : R := IZR (Int_part x).
Definition ceiling (x : R) : R := - floor (- x).

(* Rpower alone would not do: it is 1 at every base that is not positive. *)
Definition power (a b : R) : R :=
  if Req_EM_T b (floor b) then powerRZ a (Int_part b) else if Rlt_dec 0 a then Rpower a b else 0.

Definition piecewise (condition : Prop) (a b : R) : R :=
  if excluded_middle_informative condition then a else b.

(* These two are applied to integers only. *)
Definition factorial (n : R) : R := INR (fact (Z.to_nat (Int_part n))).

Fixpoint choose (n : R) (k : nat) : R :=
  match k with O => 1 | S j => choose n j * (n - INR j) / INR (S j) end.
Definition binomial (n k : R) : R := if Rlt_dec k 0 then 0 else choose n (Z.to_nat (Int_part k)).

Definition erf (x : R) : R := 2 / sqrt PI * @RInt.RInt Hierarchy.R_CompleteNormedModule (fun t => exp (- t ^ 2)) 0 x.
Definition erfc (x : R) : R := 1 - erf x.

Definition derivative (f : R -> R) (x : R) : R := Derive.Derive f x.
