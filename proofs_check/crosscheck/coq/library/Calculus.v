(* Derivatives and continuity, operation by operation, and what the sign of a derivative says. *)
From ProofsCheck Require Export Arithmetic.
From Coq Require FunctionalExtensionality.
Set Warnings "-ambiguous-paths".
From Coquelicot Require Import Coquelicot.
Open Scope R_scope.

Notation slope := derivable_pt_lim (only parsing).

Lemma slope_equal {f x d} e : slope f x d -> d = e -> slope f x e.
Proof. now intros ? <-. Qed.
Lemma slope_derivative f x d : slope f x d -> derivative f x = d.
Proof. intro; now apply is_derive_unique, is_derive_Reals. Qed.
Lemma derivative_everywhere f f' : (forall x, slope f x (f' x)) -> derivative f = f'.
Proof. intro; apply FunctionalExtensionality.functional_extensionality; auto using slope_derivative. Qed.
Lemma slope_continuous f x d : slope f x d -> continuity_pt f x.
Proof. intro; apply derivable_continuous_pt; now exists d. Qed.

Lemma slope_constant c x : slope (fun _ => c) x 0.
Proof. apply derivable_pt_lim_const. Qed.
Lemma slope_identity x : slope (fun y => y) x 1.
Proof. apply derivable_pt_lim_id. Qed.
Lemma slope_plus f g x d e : slope f x d -> slope g x e -> slope (fun y => f y + g y) x (d + e).
Proof. apply derivable_pt_lim_plus. Qed.
Lemma slope_minus f g x d e : slope f x d -> slope g x e -> slope (fun y => f y - g y) x (d - e).
Proof. apply derivable_pt_lim_minus. Qed.
Lemma slope_times f g x d e : slope f x d -> slope g x e -> slope (fun y => f y * g y) x (d * g x + f x * e).
Proof. apply derivable_pt_lim_mult. Qed.
Lemma slope_over f g x d e :
  slope f x d -> slope g x e -> g x <> 0 -> slope (fun y => f y / g y) x (d / g x - f x / g x * e / g x).
Proof. intros F G H; apply (slope_equal _ (derivable_pt_lim_div _ _ _ _ _ F G H)); unfold Rsqr; now field. Qed.
Lemma slope_chain g f x d e : slope f x d -> slope g (f x) e -> slope (fun y => g (f y)) x (e * d).
Proof. apply derivable_pt_lim_comp. Qed.

Local Ltac by_coquelicot := apply is_derive_Reals; auto_derive; auto.

Lemma slope_opposite x : slope Ropp x (-1).
Proof. change Ropp with (fun y => - y); by_coquelicot. Qed.
Lemma slope_inverse x : x <> 0 -> slope Rinv x (- (/ x * / x)).
Proof. intro; change Rinv with (fun y => / y); by_coquelicot; now field. Qed.
Lemma slope_ln x : x > 0 -> slope ln x (1 / x).
Proof. intro H; apply (slope_equal _ (derivable_pt_lim_ln x H)); lra. Qed.
Lemma slope_sqrt x : x > 0 -> slope sqrt x (1 / (2 * sqrt x)).
Proof. intro H; apply (slope_equal _ (derivable_pt_lim_sqrt x H)); lra. Qed.
Lemma slope_abs x : x <> 0 -> slope Rabs x (x / Rabs x).
Proof.
  intro; destruct (abs_law x) as [[? ->]|[? ->]].
  - apply (slope_equal _ (Rabs_derive_1 x ltac:(lra))); now field.
  - apply (slope_equal _ (Rabs_derive_2 x ltac:(lra))); now field.
Qed.
Lemma slope_tan x : cos x <> 0 -> slope tan x (1 + tan x ^ 2).
Proof. intro; unfold tan; by_coquelicot; now field. Qed.
Lemma slope_atan x : slope atan x (1 / (1 + x ^ 2)).
Proof. apply (slope_equal _ (derivable_pt_lim_atan x)); lra. Qed.
Lemma slope_tanh x : slope tanh x (1 - tanh x ^ 2).
Proof.
  assert (H : cosh x <> 0) by (unfold cosh; pose proof (exp_pos x); pose proof (exp_pos (- x)); lra).
  apply (slope_equal _ (slope_over _ _ _ _ _ (derivable_pt_lim_sinh x) (derivable_pt_lim_cosh x) H)).
  unfold tanh; now field.
Qed.
Lemma slope_arcsinh x : slope arcsinh x (1 / sqrt (x ^ 2 + 1)).
Proof. apply (slope_equal _ (derivable_pt_lim_arcsinh x)); lra. Qed.
Lemma slope_erf x : slope erf x (2 * exp (- x ^ 2) / sqrt PI).
Proof.
  assert (smooth : forall t, continuous (fun t => exp (- t ^ 2)) t).
  { intro; apply (@ex_derive_continuous R_AbsRing R_NormedModule); now auto_derive. }
  unfold erf; by_coquelicot.
  - repeat split; [apply (@ex_RInt_continuous R_CompleteNormedModule); intros; apply smooth|].
    apply filter_forall; intro; apply continuity_pt_filterlim, smooth.
  - simpl; lra.
Qed.
Lemma slope_erfc x : slope erfc x (- (2 * exp (- x ^ 2) / sqrt PI)).
Proof. apply (slope_equal _ (slope_minus _ _ _ _ _ (slope_constant 1 x) (slope_erf x))); lra. Qed.

(* b - 1, under a name by which `same_slope` can find it. *)
Definition lowered (b : R) : R := b - 1.

Lemma slope_power f g x d e :
  slope f x d -> slope g x e -> f x > 0 ->
  slope (fun y => power (f y) (g y)) x (g x * power (f x) (lowered (g x)) * d + power (f x) (g x) * ln (f x) * e).
Proof.
  intros F G positive; apply is_derive_Reals, is_derive_ext_loc with (fun y => exp (g y * ln (f y))).
  - apply slope_continuous, continuity_pt_filterlim in F.
    generalize (F _ (open_gt 0 _ positive)); unfold filtermap; apply filter_imp.
    intros; now rewrite power_positive_base.
  - apply is_derive_Reals; eapply slope_equal.
    + apply (slope_chain exp (fun y => g y * ln (f y))), derivable_pt_lim_exp.
      apply (slope_times g (fun y => ln (f y))); [exact G | exact (slope_chain ln _ _ _ _ F (slope_ln _ positive))].
    + rewrite !power_positive_base by easy; unfold lowered.
      replace ((g x - 1) * ln (f x)) with (g x * ln (f x) + - ln (f x)) by ring.
      rewrite exp_plus, exp_Ropp, exp_ln by easy; field; lra.
Qed.

Lemma pow_apart x n : x <> 0 -> x ^ n <> 0.
Proof. apply pow_nonzero. Qed.

(* The conditions on domains are proved beforehand, so they are found among the hypotheses. *)
Ltac domain := cbv beta; first [assumption | apply pow_apart; assumption | apply exp_pos | lra].

Ltac outer_slope :=
  cbv beta;
  lazymatch goal with
  | |- slope Ropp _ _ => apply slope_opposite
  | |- slope Rinv _ _ => apply slope_inverse; domain
  | |- slope exp _ _ => apply derivable_pt_lim_exp
  | |- slope ln _ _ => apply slope_ln; domain
  | |- slope sqrt _ _ => apply slope_sqrt; domain
  | |- slope Rabs _ _ => apply slope_abs; domain
  | |- slope sin _ _ => apply derivable_pt_lim_sin
  | |- slope cos _ _ => apply derivable_pt_lim_cos
  | |- slope tan _ _ => apply slope_tan; domain
  | |- slope atan _ _ => apply slope_atan
  | |- slope sinh _ _ => apply derivable_pt_lim_sinh
  | |- slope cosh _ _ => apply derivable_pt_lim_cosh
  | |- slope tanh _ _ => apply slope_tanh
  | |- slope arcsinh _ _ => apply slope_arcsinh
  | |- slope erf _ _ => apply slope_erf
  | |- slope erfc _ _ => apply slope_erfc
  end.

Ltac find_slope :=
  lazymatch goal with
  | |- slope (fun _ => ?c) _ _ => apply slope_constant
  | |- slope (fun y => y) _ _ => apply slope_identity
  | |- slope (fun y => @?f y + @?g y) _ _ => apply (slope_plus f g); find_slope
  | |- slope (fun y => @?f y - @?g y) _ _ => apply (slope_minus f g); find_slope
  | |- slope (fun y => @?f y * @?g y) _ _ => apply (slope_times f g); find_slope
  | |- slope (fun y => @?f y / @?g y) _ _ => apply (slope_over f g); [find_slope | find_slope | domain]
  | |- slope (fun y => power (@?f y) (@?g y)) _ _ => apply (slope_power f g); [find_slope | find_slope | domain]
  | |- slope (fun y => @?f y ^ ?n) _ _ =>
      apply (slope_chain (fun z => z ^ n) f); [find_slope | apply derivable_pt_lim_pow]
  | |- slope (fun y => ?g (@?f y)) _ _ => apply (slope_chain g f); [find_slope | outer_slope]
  end.

Ltac same_slope :=
  cbv beta; cbn [INR Nat.pred];
  repeat match goal with
  | |- context [power ?a (lowered ?b)] =>
      match goal with
      | |- _ = ?claimed =>
          match claimed with
          | context [power a ?c] => replace (lowered b) with c by (unfold lowered; linear)
          end
      | _ => change (lowered b) with (b - 1)
      end
  end;
  first [unfold Rdiv; ring | field; repeat split; domain].

Ltac differentiate := eapply slope_equal; [find_slope | same_slope].

Ltac continuity :=
  lazymatch goal with
  | |- continuity_pt (fun _ => ?c) _ => exact (slope_continuous _ _ _ (slope_constant _ _))
  | |- continuity_pt (fun y => y) _ => exact (slope_continuous _ _ _ (slope_identity _))
  | |- continuity_pt (fun y => @?f y + @?g y) _ => apply (continuity_pt_plus f g); continuity
  | |- continuity_pt (fun y => @?f y - @?g y) _ => apply (continuity_pt_minus f g); continuity
  | |- continuity_pt (fun y => @?f y * @?g y) _ => apply (continuity_pt_mult f g); continuity
  | |- continuity_pt (fun y => @?f y / @?g y) _ => apply (continuity_pt_div f g); [continuity | continuity | domain]
  | |- continuity_pt (fun y => sqrt (@?f y)) _ =>
      apply (continuity_pt_comp f sqrt); [continuity | apply continuity_pt_sqrt; first [apply Rge_le; domain | nra]]
  | |- continuity_pt (fun y => Rabs (@?f y)) _ => apply (continuity_pt_comp f Rabs); [continuity | apply Rcontinuity_abs]
  | |- continuity_pt (fun y => @?f y ^ ?n) _ =>
      apply (continuity_pt_comp f (fun z => z ^ n)); [continuity | eapply slope_continuous, derivable_pt_lim_pow]
  | |- continuity_pt (fun y => power _ _) _ => eapply slope_continuous; find_slope
  | |- continuity_pt (fun y => ?g (@?f y)) _ =>
      apply (continuity_pt_comp f g); [continuity | eapply slope_continuous; outer_slope]
  end.

Lemma mean_value f (P : R -> Prop) a b :
  a < b -> (forall x, a <= x -> x <= b -> continuity_pt f x) ->
  (forall x, a < x -> x < b -> exists d, slope f x d /\ P d) -> exists d, P d /\ f b - f a = d * (b - a).
Proof.
  intros ordered continuous inside.
  assert (derivable : forall x, a < x < b -> derivable_pt f x).
  { intros x []; exists (derivative f x); destruct (inside x ltac:(easy) ltac:(easy)) as (d & D & _).
    now rewrite (slope_derivative _ _ _ D). }
  destruct (MVT f (fun y => y) a b derivable (fun x _ => derivable_pt_id x) ordered) as (c & between & mean).
  - intros x []; auto.
  - intros; continuity.
  - destruct (inside c (proj1 between) (proj2 between)) as (d & D & holds); exists d; split; [easy|].
    rewrite (derive_pt_eq_0 _ _ _ _ D), (derive_pt_eq_0 _ _ _ _ (slope_identity c)) in mean; lra.
Qed.

Lemma increasing_le f a b :
  (forall x, a < b /\ a <= x /\ x <= b -> continuity_pt f x) ->
  (forall x, a < x /\ x < b -> exists d, slope f x d /\ d >= 0) -> a <= b -> f a <= f b.
Proof. intros C D [less | ->]; [destruct (mean_value f _ a b less ltac:(auto) (fun x A B => D x (conj A B))) as (d & ? & ?); nra | lra]. Qed.
Lemma increasing_lt f a b :
  (forall x, a < b /\ a <= x /\ x <= b -> continuity_pt f x) ->
  (forall x, a < x /\ x < b -> exists d, slope f x d /\ d > 0) -> a < b -> f a < f b.
Proof. intros C D less; destruct (mean_value f _ a b less ltac:(auto) (fun x A B => D x (conj A B))) as (d & ? & ?); nra. Qed.

(* A function that is smooth on the whole line has the sign that its slope gives it, on each side of a root. *)
Lemma sign_from_slope f f' :
  (forall x, slope f x (f' x)) -> f 0 = 0 ->
  forall a, a = 0 /\ f a = 0 \/ exists c, (0 < c < a \/ a < c < 0) /\ f a = f' c * a.
Proof.
  intros D root a; destruct (Rtotal_order a 0) as [H|[->|H]]; [right | now left | right];
    destruct (MVT_cor2 f f' _ _ H (fun c _ => D c)) as (c & ? & ?); exists c; lra.
Qed.
