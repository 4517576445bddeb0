(* Signs of products, integers among the reals, and the laws that define the functions of Definitions.v. *)
From Coq Require Export Classical Lia Lra Psatz.
From ProofsCheck Require Export Definitions.
Open Scope R_scope.

(* Linear arithmetic on the goal alone, products of atoms counting as atoms. *)
Ltac linear := clear; lra.
Ltac nonlinear := clear; unfold Rdiv; intros; first [nra | psatz R 2 | psatz R 4].
Ltac quotients := clear; intros; field; repeat split; first [lra | nra].

Lemma restating {A B : Prop} : (A -> B) -> A -> B.
Proof. auto. Qed.
Lemma transport (P : R -> Prop) {a b} : a = b -> P a -> P b.
Proof. now intros ->. Qed.
Lemma name_real (a : R) : exists x, x = a.
Proof. now exists a. Qed.

Lemma times_zero r {p} : p = 0 -> r * p = 0.
Proof. intros ->; ring. Qed.
Lemma times_positive {p q} : 0 < p -> 0 < q -> 0 < p * q.
Proof. nra. Qed.
Lemma times_nonnegative {p q} : 0 <= p -> 0 <= q -> 0 <= p * q.
Proof. nra. Qed.
Lemma weakly {p} : 0 < p -> 0 <= p.
Proof. lra. Qed.
Lemma same_sign q {p} : 0 < p -> 0 < p * q /\ 0 < q \/ p * q = 0 /\ q = 0 \/ p * q < 0 /\ q < 0.
Proof. intro; destruct (Rtotal_order q 0) as [|[|]]; [right; right | right; left | left]; nra. Qed.
Lemma cleared l r n {d} :
  0 < d -> (l - r) * d = n -> r < l /\ 0 < n \/ l = r /\ n = 0 \/ l < r /\ n < 0.
Proof. intros D <-; pose proof (same_sign (l - r) D); lra. Qed.
Lemma inverse_law p : p = 0 \/ p * (1 / p) = 1.
Proof. destruct (Req_dec p 0); [left | right; field]; easy. Qed.
Lemma by_sign p : 0 < p \/ p = 0 \/ 0 < - p.
Proof. lra. Qed.

Definition whole (x : R) : Prop := exists n : Z, x = IZR n.

Lemma whole_IZR n : whole (IZR n).
Proof. now exists n. Qed.
Lemma whole_plus a b : whole a -> whole b -> whole (a + b).
Proof. intros [n ->] [k ->]; rewrite <- plus_IZR; apply whole_IZR. Qed.
Lemma whole_times a b : whole a -> whole b -> whole (a * b).
Proof. intros [n ->] [k ->]; rewrite <- mult_IZR; apply whole_IZR. Qed.
Lemma whole_opposite a : whole a -> whole (- a).
Proof. intros [n ->]; rewrite <- opp_IZR; apply whole_IZR. Qed.
Lemma whole_pow a n : whole a -> whole (a ^ n).
Proof. intros [k ->]; rewrite pow_IZR; apply whole_IZR. Qed.
Lemma whole_factorial a : whole (factorial a).
Proof. unfold factorial; rewrite INR_IZR_INZ; apply whole_IZR. Qed.

Ltac whole :=
  lazymatch goal with
  | |- whole (_ + _) => apply whole_plus; whole
  | |- whole (_ - _) => apply whole_plus; whole
  | |- whole (_ * _) => apply whole_times; whole
  | |- whole (- _) => apply whole_opposite; whole
  | |- whole (ceiling _) => apply whole_opposite; whole
  | |- whole (_ ^ _) => apply whole_pow; whole
  | |- whole (factorial _) => apply whole_factorial
  | |- whole (Rabs ?a) => unfold Rabs at 1; destruct (Rcase_abs a); whole
  | |- whole (Rmax _ _) => apply Rmax_case; whole
  | |- whole (Rmin _ _) => apply Rmin_case; whole
  | |- whole (piecewise _ _ _) => unfold piecewise at 1; destruct ClassicalDescription.excluded_middle_informative; whole
  | |- whole _ => first [assumption | apply whole_IZR]
  end.

Lemma whole_gap a b : whole a -> whole b -> a + 1 <= b \/ a = b \/ b + 1 <= a.
Proof.
  intros [n ->] [k ->]; rewrite <- !plus_IZR.
  destruct (Z.lt_total n k) as [|[->|]]; [left | auto | right; right]; apply IZR_le; lia.
Qed.

Lemma induction_from (P : R -> Prop) start :
  whole start -> P start -> (forall n : Z, IZR n >= start -> P (IZR n) -> P (IZR n + 1)) ->
  forall n : Z, IZR n >= start -> P (IZR n).
Proof.
  intros [s ->] base step n above; apply Rge_le, le_IZR in above; revert n above.
  apply (Z.le_ind (fun n => P (IZR n))); [now intros ? ? -> | easy |].
  intros n above holds; rewrite succ_IZR; auto using IZR_ge, Z.le_ge.
Qed.

Lemma at_whole {P : R -> Prop} x : (forall n : Z, P (IZR n)) -> whole x -> P x.
Proof. now intros all [n ->]. Qed.

(* Instantiates the goal's first premise, which is universal. *)
Ltac put value :=
  let all := fresh in
  intro all;
  lazymatch type of all with
  | forall _ : Z, _ =>
      let n := fresh in
      let is_value := fresh in
      assert (whole value) as [n is_value] by whole;
      generalize (all n); try rewrite <- is_value; clear all is_value n
  | _ => generalize (all value); clear all
  end.

Lemma some_whole (P : R -> Prop) x : whole x -> P x -> exists n : Z, P (IZR n).
Proof. intros [n ->]; now exists n. Qed.
Lemma name_whole x : whole x -> exists n : Z, IZR n = x.
Proof. intros [n ->]; now exists n. Qed.

Lemma floor_law x : floor x <= x /\ x < floor x + 1.
Proof. unfold floor; pose proof (base_Int_part x); lra. Qed.
Lemma ceiling_law x : x <= ceiling x /\ ceiling x < x + 1.
Proof. unfold ceiling; pose proof (floor_law (- x)); lra. Qed.
Lemma floor_is x n : IZR n <= x < IZR n + 1 -> floor x = IZR n.
Proof. pose proof (floor_law x); pose proof (whole_gap (floor x) (IZR n) ltac:(whole) ltac:(whole)); lra. Qed.
Lemma ceiling_is x n : IZR n - 1 < x <= IZR n -> ceiling x = IZR n.
Proof. pose proof (ceiling_law x); pose proof (whole_gap (ceiling x) (IZR n) ltac:(whole) ltac:(whole)); lra. Qed.
Lemma Int_part_IZR n : Int_part (IZR n) = n.
Proof. apply eq_IZR, floor_is; lra. Qed.

Lemma abs_law x : x >= 0 /\ Rabs x = x \/ x < 0 /\ Rabs x = - x.
Proof. unfold Rabs; destruct Rcase_abs; lra. Qed.
Lemma max_law a b : a <= b /\ Rmax a b = b \/ b < a /\ Rmax a b = a.
Proof. unfold Rmax; destruct Rle_dec; lra. Qed.
Lemma min_law a b : a <= b /\ Rmin a b = a \/ b < a /\ Rmin a b = b.
Proof. unfold Rmin; destruct Rle_dec; lra. Qed.
Lemma piecewise_law P a b : P /\ piecewise P a b = a \/ ~ P /\ piecewise P a b = b.
Proof. unfold piecewise; destruct ClassicalDescription.excluded_middle_informative; auto. Qed.
Lemma piecewise_is (P : Prop) a b c : P /\ a = c \/ ~ P /\ b = c -> piecewise P a b = c.
Proof. destruct (piecewise_law P a b) as [[? ->]|[? ->]]; tauto. Qed.

Lemma power_integer a n : power a (IZR n) = powerRZ a n.
Proof. unfold power, floor; rewrite Int_part_IZR; now destruct Req_EM_T. Qed.
Lemma power_positive_base a b : 0 < a -> power a b = exp (b * ln a).
Proof.
  intro; unfold power; destruct Req_EM_T as [is_whole|]; [|now destruct Rlt_dec].
  rewrite powerRZ_Rpower by easy; unfold floor in is_whole; now rewrite <- is_whole.
Qed.
Lemma power_zero_base b : 0 < b -> power 0 b = 0.
Proof.
  intro positive; unfold power, floor; destruct Req_EM_T as [is_whole|]; [|destruct Rlt_dec; lra].
  rewrite is_whole in positive; apply lt_IZR in positive.
  destruct (Int_part b); try lia; apply pow_i; lia.
Qed.

(* A small literal exponent is written x ^ 2, which `ring` and `lra` can read. This restores that form
   after a literal has been put for a variable. *)
Ltac literal_powers :=
  repeat match goal with
  | |- context [power ?a 0] => rewrite (power_integer a 0 : power a 0 = a ^ 0)
  | |- context [power ?a (IZR (Zpos ?p))] =>
      lazymatch eval vm_compute in (p <=? 200)%positive with true => idtac end;
      let n := eval vm_compute in (Pos.to_nat p) in
      rewrite (power_integer a (Zpos p) : power a (IZR (Zpos p)) = a ^ n)
  | |- context [power ?a (IZR (Zneg ?p))] =>
      lazymatch eval vm_compute in (p <=? 200)%positive with true => idtac end;
      let n := eval vm_compute in (Pos.to_nat p) in
      rewrite (power_integer a (Zneg p) : power a (IZR (Zneg p)) = / a ^ n)
  | |- context [power ?a (- IZR (Zpos ?p))] =>
      change (power a (- IZR (Zpos p))) with (power a (IZR (Zneg p)))
  end.
