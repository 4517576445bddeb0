(* Deciding formulas that have no variables, by exact and by interval arithmetic. *)
From Interval Require Export Tactic.
From ProofsCheck Require Export Arithmetic.
Open Scope R_scope.

Canonical Hierarchy.R_CompleteNormedModule.

Ltac enclose_with bits :=
  repeat match goal with
  | |- context [@RInt.RInt ?V ?f ?a ?b] =>
      let H := fresh in
      integral_intro (@RInt.RInt V f a b) with (i_prec 100, i_fuel 100, i_degree 14, i_relwidth 60) as H;
      revert H; generalize (@RInt.RInt V f a b); intros ? H
  end;
  interval with (i_prec bits).

Ltac enclose :=
  unfold erfc, erf, arcsinh, tanh, sinh, cosh;
  repeat match goal with
  | |- context [Rmax ?a ?b] => first [rewrite (Rmax_left a b) by enclose | rewrite (Rmax_right a b) by enclose]
  | |- context [Rmin ?a ?b] => first [rewrite (Rmin_left a b) by enclose | rewrite (Rmin_right a b) by enclose]
  end;
  lazymatch goal with
  | |- _ < _ => apply Rminus_gt_0_lt
  | |- _ > _ => apply Rminus_gt_0_lt
  | |- _ <= _ => apply Rge_le, Rminus_ge, Rle_ge
  | |- _ >= _ => apply Rminus_ge, Rle_ge
  end;
  first [enclose_with 60%positive | enclose_with 250%positive | enclose_with 1500%positive].

(* Where the two sides are equal, no enclosure decides; the equations of the square roots may. *)
Ltac by_algebra :=
  rewrite ?cos_PI2, ?sin_PI2, ?cos_PI, ?sin_PI, ?ln_exp;
  repeat match goal with
  | |- context [exp (ln ?a)] => rewrite (exp_ln a) by lra
  | |- context [sqrt ?a] => generalize (sqrt_sqrt a ltac:(lra)) (sqrt_pos a); generalize (sqrt a)
  end;
  intros; nra.

Lemma below_exp y t : 0 < y -> ln y < t -> y < exp t.
Proof. intros; rewrite <- (exp_ln y) by easy; now apply exp_increasing. Qed.

(* Logarithms are compared where they can be, since exp (10 ^ 20) is too large to enclose. *)
Ltac compare := first [lra | simple apply below_exp; enclose | enclose | by_algebra].

Ltac settle :=
  lazymatch goal with
  | |- True => exact I
  | |- ~ False => exact (fun absurd => absurd)
  | |- _ /\ _ => split; settle
  | |- _ \/ _ => first [left; settle | right; settle]
  | |- ?A -> ?B => apply (or_to_imply A B); settle
  | |- ~ (?A /\ ?B) => apply (or_not_and A B); settle
  | |- ~ (?A \/ ?B) => apply (and_not_or A B); settle
  | |- ~ (?A -> ?B) => cut (A /\ ~ B); [tauto | settle]
  | |- ~ ~ ?A => cut A; [tauto | settle]
  | |- ~ _ < _ => apply Rle_not_lt; compare
  | |- ~ _ > _ => apply Rle_not_lt; compare
  | |- ~ _ <= _ => apply Rlt_not_le; compare
  | |- ~ _ >= _ => apply Rlt_not_ge; compare
  | |- _ <> _ => first [lra | apply Rlt_not_eq; enclose | apply Rgt_not_eq; enclose]
  | |- _ = _ => first [lra | field; settle | by_algebra]
  | _ => compare
  end.

Lemma sqrt_is x root : 0 <= root -> x = root * root -> sqrt x = root.
Proof. intros ? ->; now apply sqrt_square. Qed.
Lemma abs_is x y : 0 <= y -> x = y \/ x = - y -> Rabs x = y.
Proof. pose proof (abs_law x); lra. Qed.
Lemma max_is a b c : a = c /\ b <= c \/ b = c /\ a <= c -> Rmax a b = c.
Proof. pose proof (max_law a b); lra. Qed.
Lemma min_is a b c : a = c /\ c <= b \/ b = c /\ c <= a -> Rmin a b = c.
Proof. pose proof (min_law a b); lra. Qed.
Lemma factorial_IZR n : factorial (IZR n) = IZR (Z.of_nat (fact (Z.to_nat n))).
Proof. unfold factorial; now rewrite Int_part_IZR, INR_IZR_INZ. Qed.

(* Proves f x = y, where the value y is rational. *)
Ltac exact_value :=
  lazymatch goal with
  | |- sqrt _ = _ => apply sqrt_is; settle
  | |- Rabs _ = _ => apply abs_is; settle
  | |- Rmax _ _ = _ => apply max_is; settle
  | |- Rmin _ _ = _ => apply min_is; settle
  | |- floor _ = _ => apply floor_is; settle
  | |- ceiling _ = _ => apply ceiling_is; settle
  | |- piecewise _ _ _ = _ => apply piecewise_is; first [left; split; [settle | exact_value] | right; split; [settle | exact_value]]
  | |- ln 1 = _ => exact ln_1
  | |- factorial _ = _ => rewrite factorial_IZR; apply f_equal; vm_compute; reflexivity
  | |- binomial _ _ = _ =>
      unfold binomial; rewrite Int_part_IZR; destruct Rlt_dec; [lra | first [lra | simpl; field]]
  | |- power 0 _ = 0 => apply power_zero_base; settle
  | |- power 1 _ = 1 => rewrite power_positive_base, ln_1, Rmult_0_r by lra; exact exp_0
  | |- power _ _ = _ => literal_powers; settle
  | |- erf 0 = _ => unfold erf; rewrite RInt.RInt_point; apply Rmult_0_r
  | |- erfc 0 = _ => unfold erfc; replace (erf 0) with 0 by (symmetry; exact_value); lra
  | |- _ 0 = _ => auto using exp_0, sin_0, cos_0, tan_0, atan_0, sinh_0, cosh_0, arcsinh_0;
      unfold tanh; rewrite sinh_0; lra
  | _ => settle
  end.

(* Leaves a goal that `interval` can read, with the sides of a box as the only hypotheses. *)
Ltac on_box :=
  clear; intros; unfold arcsinh, tanh, sinh, cosh;
  repeat match goal with |- context [power ?a ?b] => rewrite (power_positive_base a b) by interval end;
  lazymatch goal with
  | |- _ < _ => apply Rminus_gt_0_lt
  | |- _ > _ => apply Rminus_gt_0_lt
  | |- _ <= _ => apply Rge_le, Rminus_ge, Rle_ge
  | |- _ >= _ => apply Rminus_ge, Rle_ge
  | |- _ => idtac
  end.
