(* The lemma schemas of core/scalar/lemmas.py, each under its name with "law_" before it. A test holds the
   statements to that table. A schema that is missing here costs only the proofs that use it. *)
From ProofsCheck Require Export Calculus.
Open Scope R_scope.

(* The mean value theorem for f between 0 and a, at a point c. *)
Local Ltac from_slope f f' a c :=
  destruct (sign_from_slope f f' ltac:(intro; differentiate)
    ltac:(cbv beta; rewrite ?exp_0, ?sin_0, ?cos_0; lra) a) as [[? ?]|(c & ? & ?)].
Local Ltac by_order a b := destruct (Rtotal_order a b) as [?|[?|?]].
Local Ltac as_exp a := rewrite <- (exp_ln a) by lra; rewrite !ln_exp.
Lemma law_euler : exp 1 = exp 1.
Proof. easy. Qed.
Lemma law_exp_zero : exp 0 = 1.
Proof. exact exp_0. Qed.
Lemma law_exp_sum a b : exp (a + b) = exp a * exp b.
Proof. apply exp_plus. Qed.
Lemma law_exp_multiple a n : whole n -> exp (n * a) = power (exp a) n.
Proof. intros _; now rewrite power_positive_base, ln_exp by apply exp_pos. Qed.
Lemma law_exp_log a b : a > 0 -> exp (b * ln a) = power a b.
Proof. intro; now rewrite power_positive_base. Qed.
Lemma law_exp_positive a : exp a > 0.
Proof. apply exp_pos. Qed.
Lemma law_exp_increasing a b : (a < b -> exp a < exp b) /\ (a = b -> exp a = exp b).
Proof. split; [apply exp_increasing | now intros ->]. Qed.
Lemma law_exp_tangent a b : a <> b -> exp a > exp b * (1 + a - b).
Proof.
  intro; replace (exp a) with (exp b * exp (a - b)) by (rewrite <- exp_plus; f_equal; ring).
  pose proof (exp_pos b); pose proof (exp_ineq1 (a - b)); nra.
Qed.
Lemma same_side a c y : 0 < c < a \/ a < c < 0 -> c * y > 0 -> y * a > 0.
Proof. intros [|] ?; [assert (y > 0) | assert (y < 0)]; nra. Qed.
Lemma same_side_weakly a c y : 0 < c < a \/ a < c < 0 -> c * y >= 0 -> y * a >= 0.
Proof. intros [|] ?; [assert (y >= 0) | assert (y <= 0)]; nra. Qed.
Lemma times_square a y z : a <> 0 -> z = y * a -> y > 0 -> a * z > 0.
Proof. intros ? -> ?; assert (a * a > 0); nra. Qed.
Lemma times_square_weakly a y z : z = y * a -> y >= 0 -> a * z >= 0.
Proof. intros -> ?; assert (a * a >= 0); nra. Qed.
Lemma law_exp_taylor_2 a : a <> 0 -> a * (exp a - 1 - a - a ^ 2 / 2) > 0.
Proof.
  intro; from_slope (fun x => exp x - 1 - x - x ^ 2 / 2) (fun x => exp x - 1 - x) a c; [easy|].
  eapply times_square; eauto; pose proof (exp_ineq1 c); lra.
Qed.
Lemma law_exp_taylor_3 a : exp a >= 1 + a + a ^ 2 / 2 + a ^ 3 / 6.
Proof.
  from_slope (fun x => exp x - 1 - x - x ^ 2 / 2 - x ^ 3 / 6) (fun x => exp x - 1 - x - x ^ 2 / 2) a c; [lra|].
  pose proof (same_side a c _ ltac:(easy) (law_exp_taylor_2 c ltac:(lra))); lra.
Qed.
Lemma law_exp_taylor_5 a : exp a >= 1 + a + a ^ 2 / 2 + a ^ 3 / 6 + a ^ 4 / 24 + a ^ 5 / 120.
Proof.
  pose (f x := exp x - 1 - x - x ^ 2 / 2 - x ^ 3 / 6 - x ^ 4 / 24).
  assert (odd : forall b, b * f b >= 0); unfold f in *.
  { intro; from_slope (fun x => exp x - 1 - x - x ^ 2 / 2 - x ^ 3 / 6 - x ^ 4 / 24)
      (fun x => exp x - 1 - x - x ^ 2 / 2 - x ^ 3 / 6) b c; [subst; lra|].
    eapply times_square_weakly; eauto; pose proof (law_exp_taylor_3 c); lra. }
  from_slope (fun x => exp x - 1 - x - x ^ 2 / 2 - x ^ 3 / 6 - x ^ 4 / 24 - x ^ 5 / 120)
    (fun x => exp x - 1 - x - x ^ 2 / 2 - x ^ 3 / 6 - x ^ 4 / 24) a c; [lra|].
  pose proof (same_side_weakly a c _ ltac:(easy) (odd c)); lra.
Qed.
Lemma law_exp_pade_1 a : a <> 0 -> a * (2 + a - (2 - a) * exp a) > 0.
Proof.
  intro; from_slope (fun x => 2 + x - (2 - x) * exp x) (fun x => 1 - (1 - x) * exp x) a c; [easy|].
  eapply times_square; eauto; pose proof (law_exp_tangent 0 c); rewrite exp_0 in *; lra.
Qed.
Lemma law_exp_pade_2 a : a * ((12 - 6 * a + a ^ 2) * exp a - 12 - 6 * a - a ^ 2) >= 0.
Proof.
  assert (first : forall b, b * ((2 - 2 * b + b ^ 2) * exp b - 2) >= 0).
  { intro; from_slope (fun x => (2 - 2 * x + x ^ 2) * exp x - 2) (fun x => x ^ 2 * exp x) b c; [subst; lra|].
    eapply times_square_weakly; eauto; pose proof (exp_pos c); pose proof (pow2_ge_0 c); nra. }
  assert (second : forall b, (6 - 4 * b + b ^ 2) * exp b - 6 - 2 * b >= 0).
  { intro; from_slope (fun x => (6 - 4 * x + x ^ 2) * exp x - 6 - 2 * x) (fun x => (2 - 2 * x + x ^ 2) * exp x - 2) b c.
    - lra.
    - pose proof (same_side_weakly b c _ ltac:(easy) (first c)); lra. }
  from_slope (fun x => (12 - 6 * x + x ^ 2) * exp x - 12 - 6 * x - x ^ 2)
    (fun x => (6 - 4 * x + x ^ 2) * exp x - 6 - 2 * x) a c; [subst; lra|].
  eapply times_square_weakly; eauto.
Qed.
Lemma law_log_one : ln 1 = 0.
Proof. exact ln_1. Qed.
Lemma law_log_exp a : ln (exp a) = a.
Proof. apply ln_exp. Qed.
Lemma law_log_product a b : a > 0 /\ b > 0 -> ln (a * b) = ln a + ln b.
Proof. intros []; now apply ln_mult. Qed.
Lemma law_log_power a b : a > 0 -> ln (power a b) = b * ln a.
Proof. intro; now rewrite power_positive_base, ln_exp. Qed.
Lemma law_log_sqrt a : a > 0 -> ln (sqrt a) = ln a / 2.
Proof.
  intro H; rewrite <- (sqrt_sqrt a) at 2 by lra; rewrite ln_mult by now apply sqrt_lt_R0.
  lra.
Qed.
Lemma law_log_of_root a n : whole n -> a > 0 /\ n > 0 -> ln a = ln (power a n) / n.
Proof. intros _ []; rewrite law_log_power by easy; field; lra. Qed.
Lemma law_log_increasing a b : a > 0 -> (a < b -> ln a < ln b) /\ (a = b -> ln a = ln b).
Proof. split; [now apply ln_increasing | now intros ->]. Qed.
Lemma law_log_tangent a b : a > 0 /\ b > 0 -> a <> b -> b * (ln a - ln b) < a - b.
Proof.
  intros [] apart; pose proof (law_exp_tangent (ln a) (ln b) ltac:(intro; apply apart, ln_inv; easy)) as T.
  rewrite !exp_ln in T by easy; lra.
Qed.
Lemma ln_side a : a > 0 -> a < 1 /\ ln a < 0 \/ a = 1 /\ ln a = 0 \/ 1 < a /\ 0 < ln a.
Proof.
  intro; pose proof (law_log_increasing a 1); pose proof (law_log_increasing 1 a); pose proof ln_1; lra.
Qed.
Lemma like_ln a y : a > 0 -> ln a * y > 0 -> (a - 1) * y > 0.
Proof. intros H ?; destruct (ln_side a H) as [|[|]]; [assert (y < 0) | | assert (y > 0)]; nra. Qed.
Lemma law_log_pade_1 a : a > 0 -> a <> 1 -> (a - 1) * ((a + 1) * ln a - 2 * (a - 1)) > 0.
Proof.
  intros H ?; apply like_ln; [easy|]; pose proof (ln_side a H).
  pose proof (law_exp_pade_1 (ln a) ltac:(lra)) as P; rewrite exp_ln in P by easy; lra.
Qed.
Lemma law_log_trapezoid a : a > 0 -> a <> 1 -> (a - 1) * (a ^ 2 - 1 - 2 * a * ln a) > 0.
Proof.
  intros H ?; apply like_ln; [easy|]; pose proof (ln_side a H).
  from_slope (fun x => exp x ^ 2 - 1 - 2 * exp x * x) (fun x => 2 * exp x * (exp x - 1 - x)) (ln a) c; [lra|].
  rewrite exp_ln in * by easy; eapply times_square; eauto; [lra|].
  pose proof (exp_pos c); pose proof (exp_ineq1 c ltac:(lra)); nra.
Qed.
Lemma law_log_pade_2 a :
  a > 0 -> (4 * a + 2) * ln a <= (a - 1) * (a + 5) /\ a * (2 * a + 4) * ln a >= (a - 1) * (5 * a + 1).
Proof.
  assert (upper : forall b, b > 0 -> (4 * b + 2) * ln b <= (b - 1) * (b + 5)).
  { intros b ?; from_slope (fun x => (exp x - 1) * (exp x + 5) - (4 * exp x + 2) * x)
      (fun x => 2 * (exp x ^ 2 - 1 - 2 * exp x * x)) (ln b) c; rewrite exp_ln in * by easy; [lra|].
    pose proof (ln_side (exp c) (exp_pos c)) as side; pose proof (law_log_trapezoid (exp c) (exp_pos c)) as T.
    rewrite ln_exp in *; specialize (T ltac:(lra)); set (y := exp c ^ 2 - 1 - 2 * exp c * c) in *.
    assert (y * ln b > 0); [|lra].
    destruct side as [|[|]]; [assert (y < 0 /\ ln b < 0) | lra | assert (y > 0 /\ ln b > 0)]; clearbody y; nra. }
  intro H; split; [auto|]; specialize (upper (/ a) (Rinv_0_lt_compat a H)); rewrite ln_Rinv in upper by easy.
  apply (Rmult_le_compat_l (a * a)) in upper; [|nra]; field_simplify in upper; lra.
Qed.
Lemma law_sqrt_nonnegative a : a >= 0 -> sqrt a >= 0.
Proof. intro; apply Rle_ge, sqrt_pos. Qed.
Lemma law_sqrt_squared a : a >= 0 -> sqrt a ^ 2 = a.
Proof. intro; apply pow2_sqrt; lra. Qed.
Lemma law_sqrt_of_square a b : b >= 0 -> sqrt (a ^ 2 * b) = Rabs a * sqrt b.
Proof. intro; rewrite sqrt_mult, <- Rsqr_pow2, sqrt_Rsqr_abs; nra. Qed.
Lemma law_sqrt_product a b : a >= 0 /\ b >= 0 -> sqrt (a * b) = sqrt a * sqrt b.
Proof. intro; apply sqrt_mult; lra. Qed.
Lemma law_sqrt_one : sqrt 1 = 1.
Proof. exact sqrt_1. Qed.
Lemma power_0 a : power a 0 = 1.
Proof. apply power_integer. Qed.
Lemma power_of_zero b : b >= 0 -> b > 0 /\ power 0 b = 0 \/ b = 0 /\ power 0 b = 1.
Proof. intros [| ->]; [left | right]; auto using power_zero_base, power_0. Qed.
Lemma power_natural a n : whole n -> n >= 0 -> exists k, n = INR k /\ power a n = a ^ k.
Proof.
  intros [z ->] H; apply Rge_le, le_IZR in H; exists (Z.to_nat z).
  now rewrite power_integer, pow_powerRZ, INR_IZR_INZ, Z2Nat.id.
Qed.
Lemma power_INR a k : power a (INR k) = a ^ k.
Proof. now rewrite INR_IZR_INZ, power_integer, pow_powerRZ. Qed.
Local Ltac natural n := destruct (power_natural 0 n) as (? & -> & _); [easy | lra |].
Lemma law_power_half a : a >= 0 -> power a (1 / 2) = sqrt a.
Proof.
  intros [H| ->]; [|rewrite sqrt_0; apply power_zero_base; lra].
  rewrite power_positive_base, <- Rpower_sqrt by easy; unfold Rpower; f_equal; lra.
Qed.
Lemma law_power_exp a b : a > 0 -> power a b = exp (b * ln a).
Proof. apply power_positive_base. Qed.
Lemma law_power_sign a b : (a > 0 -> power a b > 0) /\ (a >= 0 /\ b >= 0 -> power a b >= 0).
Proof.
  assert (positive : a > 0 -> power a b > 0) by (intro; rewrite power_positive_base; auto using law_exp_positive).
  split; [easy|]; intros [[| ->] ?]; [|pose proof (power_of_zero b)]; lra.
Qed.
Lemma law_root_raised a n : whole n -> a >= 0 /\ n > 0 -> power (power a (1 / n)) n = a.
Proof.
  intros _ [[?| ->] ?].
  - rewrite (power_positive_base a), power_positive_base, ln_exp by auto using exp_pos.
    rewrite <- (exp_ln a) at 2 by easy; f_equal; field; lra.
  - rewrite !power_zero_base; auto; apply Rdiv_lt_0_compat; lra.
Qed.
Lemma law_power_multiple a b n :
  whole n -> a > 0 \/ a >= 0 /\ b > 0 /\ n >= 0 -> power a (n * b) = power (power a b) n.
Proof.
  intros _ H; destruct (Rlt_dec 0 a).
  - rewrite !(power_positive_base a), power_positive_base, ln_exp by auto using exp_pos; f_equal; ring.
  - replace a with 0 by lra; rewrite (power_zero_base b) by lra.
    destruct (power_of_zero n ltac:(lra)) as [[? ->]|[-> ->]]; [apply power_zero_base; nra|].
    now rewrite Rmult_0_l, power_0.
Qed.
Lemma law_power_whole_multiple a k n :
  whole k -> whole n -> n >= 0 /\ k >= 0 -> power a (n * k) = power (power a k) n.
Proof. intros ? ? ?; natural n; natural k; rewrite Rmult_comm, <- mult_INR, !power_INR; apply pow_mult. Qed.
Lemma law_power_sum a b c : a > 0 \/ a >= 0 /\ b >= 0 /\ c >= 0 -> power a (b + c) = power a b * power a c.
Proof.
  intro; destruct (Rlt_dec 0 a).
  - rewrite !power_positive_base, <- exp_plus by easy; f_equal; ring.
  - replace a with 0 by lra; pose proof (power_of_zero (b + c)).
    destruct (power_of_zero b ltac:(lra)) as [[? ->]|[? ->]]; pose proof (power_of_zero c); lra.
Qed.
Lemma law_power_whole_sum a k n :
  whole k -> whole n -> a <> 0 \/ n >= 0 /\ k >= 0 -> power a (n + k) = power a n * power a k.
Proof.
  intros K N [?|?].
  - destruct K as [? ->], N as [? ->]; rewrite <- plus_IZR, !power_integer; now apply powerRZ_add.
  - natural n; natural k; rewrite <- plus_INR, !power_INR; apply pow_add.
Qed.
Lemma law_power_of_product a b c : a >= 0 /\ b >= 0 /\ c >= 0 -> power (a * b) c = power a c * power b c.
Proof.
  intros (A & B & [?| ->]); [|rewrite !power_0; ring].
  destruct A as [| ->], B as [| ->]; rewrite ?Rmult_0_l, ?Rmult_0_r, ?power_zero_base by easy; try ring.
  rewrite !power_positive_base, ln_mult, <- exp_plus by nra; f_equal; ring.
Qed.
Lemma law_power_whole_of_product a b n :
  whole n -> n >= 0 \/ a * b <> 0 -> power (a * b) n = power a n * power b n.
Proof.
  intros [z ->] _; rewrite !power_integer; destruct z; simpl; rewrite ?Rpow_mult_distr, ?Rinv_mult; ring.
Qed.
Lemma law_power_magnitude a n : whole n -> n >= 0 \/ a <> 0 -> Rabs (power a n) = power (Rabs a) n.
Proof.
  intros [z ->] _; rewrite !power_integer; destruct z; simpl; now rewrite ?Rabs_R1, ?Rabs_inv, ?RPow_abs.
Qed.
Lemma law_power_special a b :
  (b = 0 \/ a = 1 -> power a b = 1) /\ (b = 1 -> power a b = a) /\ (a = 0 /\ b > 0 -> power a b = 0).
Proof.
  repeat split.
  - intros [-> | ->]; [apply power_0 | rewrite power_positive_base, ln_1, Rmult_0_r by lra; exact exp_0].
  - intros ->; literal_powers; ring.
  - intros [-> ?]; now apply power_zero_base.
Qed.
Lemma law_power_nonzero a n : whole n -> a <> 0 -> power a n <> 0.
Proof. intros [z ->] ?; rewrite power_integer; now apply powerRZ_NOR. Qed.
Lemma law_power_base_increasing a b c : a >= 0 /\ c > 0 -> a < b -> power a c < power b c.
Proof.
  intros [[?| ->] ?] less; [|rewrite power_zero_base by easy; now apply law_power_sign].
  rewrite !power_positive_base by lra; apply exp_increasing; pose proof (ln_increasing a b ltac:(easy) less); nra.
Qed.
Lemma exp_monotone a b : a <= b -> exp a <= exp b.
Proof. pose proof (law_exp_increasing a b); lra. Qed.
Lemma law_power_exponent_monotone a b c :
  b <= c -> (a >= 1 -> power a b <= power a c) /\ ((0 <= a /\ a <= 1) /\ b >= 0 -> power a c <= power a b).
Proof.
  intro; destruct (Rlt_dec 0 a) as [positive|].
  - rewrite !power_positive_base by easy; pose proof (ln_side a positive).
    split; intro; apply exp_monotone; [assert (0 <= ln a) | assert (ln a <= 0)]; nra.
  - split; intro; [lra|]; replace a with 0 by lra; pose proof (power_of_zero b); pose proof (power_of_zero c); lra.
Qed.
Lemma exp_above_tangent a b : exp a >= exp b * (1 + a - b).
Proof. destruct (Req_dec a b) as [->|apart]; [|pose proof (law_exp_tangent a b apart)]; lra. Qed.
(* Both tangent inequalities for powers come from these two for exp, weighted by 1 - c and c. *)
Lemma bernoulli t c :
  (0 <= c <= 1 -> exp (c * t) <= 1 + c * (exp t - 1)) /\ (c >= 1 \/ c <= 0 -> exp (c * t) >= 1 + c * (exp t - 1)).
Proof.
  pose proof (exp_above_tangent 0 (c * t)); pose proof (exp_above_tangent t (c * t)).
  pose proof (exp_above_tangent (c * t) t); pose proof (exp_above_tangent 0 t).
  pose proof (exp_above_tangent (c * t) 0); pose proof (exp_above_tangent t 0).
  rewrite exp_0 in *; split; [intro | intros [|]]; nra.
Qed.
Lemma power_ratio a b c : a > 0 -> b > 0 -> exists t, a = b * exp t /\ power a c = power b c * exp (c * t).
Proof.
  intros; exists (ln a - ln b); rewrite !power_positive_base, <- exp_plus by easy; split; [|f_equal; ring].
  unfold Rminus; rewrite exp_plus, exp_Ropp, !exp_ln by easy; field; lra.
Qed.
Lemma law_power_convex a b c :
  a >= 0 /\ b > 0 /\ (c >= 1 \/ c <= 0 /\ a > 0) -> b * power a c >= power b c * (b + c * (a - b)).
Proof.
  intros (A & B & C); pose proof (times_positive B (proj1 (law_power_sign b c) B)); destruct A as [A| ->].
  - destruct (power_ratio a b c A B) as (t & -> & ->); pose proof (proj2 (bernoulli t c) ltac:(lra)); clear C; nra.
  - assert (c >= 1) by lra; rewrite power_zero_base by lra; nra.
Qed.
Lemma law_power_concave a b c :
  a >= 0 /\ b > 0 /\ (0 <= c /\ c <= 1) -> b * power a c <= power b c * (b + c * (a - b)).
Proof.
  intros (A & B & C); pose proof (times_positive B (proj1 (law_power_sign b c) B)); destruct A as [A| ->].
  - destruct (power_ratio a b c A B) as (t & -> & ->); pose proof (proj1 (bernoulli t c) C); nra.
  - destruct (power_of_zero c ltac:(lra)) as [[? ->]|[-> ->]]; [nra | rewrite power_0; lra].
Qed.
Lemma law_abs_nonnegative a : a >= 0 -> Rabs a = a.
Proof. apply Rabs_right. Qed.
Lemma law_abs_nonpositive a : a <= 0 -> Rabs a = -a.
Proof. apply Rabs_left1. Qed.
Lemma law_sinh_exp a : sinh a = (exp a - 1 / exp a) / 2.
Proof. unfold sinh; rewrite exp_Ropp; lra. Qed.
Lemma law_cosh_exp a : cosh a = (exp a + 1 / exp a) / 2.
Proof. unfold cosh; rewrite exp_Ropp; lra. Qed.
Lemma law_tanh_exp a : tanh a = (exp (2 * a) - 1) / (exp (2 * a) + 1).
Proof. unfold tanh, sinh, cosh; rewrite exp_Ropp, double, exp_plus; pose proof (exp_pos a); field; nra. Qed.
Lemma law_asinh_log a : arcsinh a = ln (a + sqrt (a ^ 2 + 1)).
Proof. easy. Qed.
Lemma law_tan_quotient a : cos a <> 0 -> tan a = sin a / cos a.
Proof. easy. Qed.
Lemma law_erf_erfc a : erf a = 1 - erfc a.
Proof. unfold erfc; ring. Qed.
Lemma law_sin_zero : sin 0 = 0.
Proof. exact sin_0. Qed.
Lemma law_cos_zero : cos 0 = 1.
Proof. exact cos_0. Qed.
Lemma law_sin_right_angle : sin (PI / 2) = 1.
Proof. exact sin_PI2. Qed.
Lemma law_cos_right_angle : cos (PI / 2) = 0.
Proof. exact cos_PI2. Qed.
Lemma law_sin_sum a b : sin (a + b) = sin a * cos b + cos a * sin b.
Proof. apply sin_plus. Qed.
Lemma law_cos_sum a b : cos (a + b) = cos a * cos b - sin a * sin b.
Proof. apply cos_plus. Qed.
Lemma law_sin_odd a : sin (-a) = -sin a.
Proof. apply sin_neg. Qed.
Lemma law_cos_even a : cos (-a) = cos a.
Proof. apply cos_neg. Qed.
Lemma law_sin_half_turns n : whole n -> sin (n * PI) = 0.
Proof. intros [z ->]; apply sin_eq_0_1; now exists z. Qed.
Lemma law_pythagoras a : cos a ^ 2 = 1 - sin a ^ 2.
Proof. pose proof (sin2_cos2 a); unfold Rsqr in *; lra. Qed.
Lemma law_sin_sign a :
  (0 < a /\ a < PI \/ (-2) * PI < a /\ a < -PI -> sin a > 0) /\ (-PI < a /\ a < 0 \/ PI < a /\ a < 2 * PI -> sin a < 0).
Proof.
  pose proof (sin_gt_0 a); pose proof (sin_lt_0 a); pose proof (sin_gt_0 (- a)); pose proof (sin_lt_0 (- a)).
  rewrite sin_neg in *; lra.
Qed.
Lemma law_cos_sign a :
  (-PI < 2 * a /\ 2 * a < PI -> cos a > 0) /\ (PI < 2 * a /\ 2 * a < 3 * PI \/ (-3) * PI < 2 * a /\ 2 * a < -PI -> cos a < 0).
Proof.
  pose proof (cos_gt_0 a); pose proof (cos_lt_0 a); pose proof (cos_lt_0 (- a)); rewrite cos_neg in *; lra.
Qed.
Lemma law_sin_increasing a b : -PI <= 2 * a /\ a < b /\ 2 * b <= PI -> sin a < sin b.
Proof. intro; apply sin_increasing_1; lra. Qed.
Lemma law_cos_decreasing a b : 0 <= a /\ a < b /\ b <= PI -> cos a > cos b.
Proof. intro; apply cos_decreasing_1; lra. Qed.
Lemma law_sin_lipschitz a b : a <= b -> a - b <= sin a - sin b /\ sin a - sin b <= b - a.
Proof.
  intros [H| ->]; [|lra].
  destruct (MVT_cor2 sin cos a b H (fun c _ => derivable_pt_lim_sin c)) as (c & ? & _); pose proof (COS_bound c); nra.
Qed.
Lemma law_cos_lipschitz a b : a <= b -> a - b <= cos a - cos b /\ cos a - cos b <= b - a.
Proof. intros ?; rewrite !cos_sin; pose proof (law_sin_lipschitz (PI / 2 + a) (PI / 2 + b)); lra. Qed.
Lemma law_sin_concave a b : (0 <= a /\ a <= PI) /\ (0 <= b /\ b <= PI) -> sin a <= sin b + cos b * (a - b).
Proof.
  intro; by_order a b; [| subst; lra |];
    destruct (MVT_cor2 sin cos _ _ ltac:(eassumption) (fun c _ => derivable_pt_lim_sin c)) as (c & ? & ?).
  - pose proof (law_cos_decreasing c b ltac:(lra)); nra.
  - pose proof (law_cos_decreasing b c ltac:(lra)); nra.
Qed.
Lemma law_cos_concave a b :
  (-PI <= 2 * a /\ 2 * a <= PI) /\ (-PI <= 2 * b /\ 2 * b <= PI) -> cos a <= cos b - sin b * (a - b).
Proof.
  intro; rewrite (sin_cos b), (cos_sin a), (cos_sin b); pose proof (law_sin_concave (PI / 2 + a) (PI / 2 + b)); lra.
Qed.
Lemma law_sin_taylor_1 a : a <> 0 -> a * (a - sin a) > 0.
Proof.
  intro; pose proof (sin_lt_x a); pose proof (sin_gt_x a); by_order a 0; [assert (a < sin a) | | assert (sin a < a)]; nra.
Qed.
Lemma law_cos_taylor_2 a : a <> 0 -> cos a > 1 - a ^ 2 / 2.
Proof.
  intro; from_slope (fun x => cos x - 1 + x ^ 2 / 2) (fun x => x - sin x) a c; [easy|].
  pose proof (same_side a c _ ltac:(easy) (law_sin_taylor_1 c ltac:(lra))); lra.
Qed.
Lemma law_sin_taylor_3 a : a <> 0 -> a * (sin a - a + a ^ 3 / 6) > 0.
Proof.
  intro; from_slope (fun x => sin x - x + x ^ 3 / 6) (fun x => cos x - 1 + x ^ 2 / 2) a c; [easy|].
  eapply times_square; eauto; pose proof (law_cos_taylor_2 c); lra.
Qed.
Lemma law_cos_taylor_4 a : cos a <= 1 - a ^ 2 / 2 + a ^ 4 / 24.
Proof.
  from_slope (fun x => 1 - x ^ 2 / 2 + x ^ 4 / 24 - cos x) (fun x => sin x - x + x ^ 3 / 6) a c; [lra|].
  pose proof (same_side a c _ ltac:(easy) (law_sin_taylor_3 c ltac:(lra))); lra.
Qed.
Lemma law_sin_taylor_5 a : a * (a - a ^ 3 / 6 + a ^ 5 / 120 - sin a) >= 0.
Proof.
  from_slope (fun x => x - x ^ 3 / 6 + x ^ 5 / 120 - sin x) (fun x => 1 - x ^ 2 / 2 + x ^ 4 / 24 - cos x) a c.
  - subst; lra.
  - eapply times_square_weakly; eauto; pose proof (law_cos_taylor_4 c); lra.
Qed.
Lemma law_atan_zero : atan 0 = 0.
Proof. exact atan_0. Qed.
Lemma law_atan_one : atan 1 = PI / 4.
Proof. exact atan_1. Qed.
Lemma law_atan_odd a : atan (-a) = -atan a.
Proof. apply atan_opp. Qed.
Lemma law_atan_range a : -PI < 2 * atan a /\ 2 * atan a < PI.
Proof. pose proof (atan_bound a); lra. Qed.
Lemma law_atan_reciprocal a b : a > 0 /\ a * b = 1 -> atan a + atan b = PI / 2.
Proof.
  intros [? H]; replace b with (/ a) by (rewrite <- (Rmult_1_r (/ a)), <- H; field; lra).
  rewrite atan_inv; lra.
Qed.
Lemma law_sin_atan a : sin (atan a) = a / sqrt (1 + a ^ 2).
Proof. now rewrite sin_atan, Rsqr_pow2. Qed.
Lemma law_cos_atan a : cos (atan a) = 1 / sqrt (1 + a ^ 2).
Proof. now rewrite cos_atan, Rsqr_pow2. Qed.
Lemma law_erfc_zero : erfc 0 = 1.
Proof. unfold erfc, erf; rewrite RInt.RInt_point; cbn; lra. Qed.
Lemma law_erfc_decreasing a b : (a < b -> erfc a > erfc b) /\ (a = b -> erfc a = erfc b).
Proof.
  split; [intro H | now intros ->]; destruct (MVT_cor2 erfc _ a b H (fun c _ => slope_erfc c)) as (c & ? & _).
  pose proof (Rdiv_lt_0_compat _ _ (exp_pos (- c ^ 2)) (sqrt_lt_R0 _ PI_RGT_0)); nra.
Qed.
Lemma factorial_INR k : factorial (INR k) = INR (fact k).
Proof. unfold factorial; now rewrite (INR_IZR_INZ k), Int_part_IZR, Nat2Z.id. Qed.
Lemma law_factorial_zero n : whole n -> n = 0 -> factorial n = 1.
Proof. intros _ ->; apply (factorial_INR 0). Qed.
Lemma law_factorial_step n : whole n -> n >= 1 -> factorial n = n * factorial (n - 1).
Proof.
  intros ? ?; destruct (power_natural 0 n) as ([|k] & -> & _); [easy | lra | simpl in *; lra |].
  replace (INR (S k) - 1) with (INR k) by (rewrite S_INR; ring); now rewrite !factorial_INR, <- mult_INR.
Qed.
Lemma law_factorial_large n : whole n -> n >= 0 -> factorial n >= 1 /\ factorial n >= n.
Proof.
  intros ? ?; destruct (power_natural 0 n) as (k & -> & _); [easy | lra |]; rewrite factorial_INR.
  split; apply Rle_ge; [apply (le_INR 1), lt_O_fact | apply le_INR].
  destruct k; [lia|]; rewrite fact_simpl; pose proof (lt_O_fact k); nia.
Qed.
Lemma law_square_comparison a b : a >= 0 -> (a ^ 2 >= b ^ 2 -> a + b >= 0) /\ (a ^ 2 > b ^ 2 -> a + b > 0).
Proof. intro; split; intro; nra. Qed.
Lemma atan_flatter a b : 0 <= a < b \/ a < b <= 0 -> atan b - atan a < b - a.
Proof.
  intro; destruct (MVT_cor2 atan _ a b ltac:(lra) (fun c _ => slope_atan c)) as (c & -> & ?).
  assert (c <> 0) by lra; assert (0 < c ^ 2) by nra.
  assert (/ (1 + c ^ 2) < / 1) by (apply Rinv_lt_contravar; lra); assert (a < b) by lra; unfold Rdiv; nra.
Qed.
Lemma law_atan_increasing a b :
  (a < b -> 0 < atan b - atan a /\ atan b - atan a < b - a) /\ (a = b -> atan a = atan b).
Proof.
  split; [intro H | now intros ->]; pose proof (atan_increasing a b H).
  pose proof (atan_flatter a b); pose proof (atan_flatter a 0); pose proof (atan_flatter 0 b); lra.
Qed.
Lemma law_atan_tail a : (a > 0 -> a * (PI / 2 - atan a) < 1) /\ (a < 0 -> -a * (PI / 2 + atan a) < 1).
Proof.
  assert (tail : forall b, b > 0 -> b * (PI / 2 - atan b) < 1).
  { intros b B; rewrite <- atan_inv, <- (Rinv_r b) by lra; apply Rmult_lt_compat_l; [easy|].
    pose proof (atan_flatter 0 (/ b)); pose proof (Rinv_0_lt_compat b B); pose proof atan_0; lra. }
  split; [auto|]; intro; specialize (tail (- a)); rewrite atan_opp in tail; lra.
Qed.
Lemma law_erfc_reflection a : erfc (-a) = 2 - erfc a.
Proof.
  destruct (sign_from_slope (fun x => erfc (- x) + erfc x - 2) (fun _ => 0)) with (a := a) as [|(c & ?)].
  - intro; eapply slope_equal; [find_slope|]; cbv beta; replace ((- x) ^ 2) with (x ^ 2); ring.
  - rewrite Ropp_0, law_erfc_zero; ring.
  - lra.
  - lra.
Qed.
Lemma cosh_above_one a : a <> 0 -> cosh a > 1.
Proof. intro; pose proof (exp_ineq1 a); pose proof (exp_ineq1 (- a)); unfold cosh; lra. Qed.
Local Ltac rooted f f' a c :=
  destruct (sign_from_slope f f' ltac:(intro; differentiate)
    ltac:(cbv beta; unfold tanh; rewrite ?sinh_0, ?cosh_0, ?arcsinh_0; lra) a) as [[? ?]|(c & ? & ?)]; [easy|].
Lemma law_sinh_taylor_1 a : a <> 0 -> a * (sinh a - a) > 0.
Proof.
  intro; rooted (fun x => sinh x - x) (fun x => cosh x - 1) a c.
  eapply times_square; eauto; pose proof (cosh_above_one c); lra.
Qed.
Lemma law_cosh_taylor_2 a : a <> 0 -> cosh a > 1 + a ^ 2 / 2.
Proof.
  intro; rooted (fun x => cosh x - 1 - x ^ 2 / 2) (fun x => sinh x - x) a c.
  pose proof (same_side a c _ ltac:(easy) (law_sinh_taylor_1 c ltac:(lra))); lra.
Qed.
Lemma law_tanh_taylor_1 a : a <> 0 -> a * (a - tanh a) > 0.
Proof.
  intro; rooted (fun x => x - tanh x) (fun x => tanh x ^ 2) a c.
  eapply times_square; eauto; assert (apart : c <> 0) by lra.
  pose proof (cosh_above_one c apart); pose proof (law_sinh_taylor_1 c apart).
  assert (tanh c <> 0); [|nra]; apply Rmult_integral_contrapositive; split; [nra | apply Rinv_neq_0_compat; lra].
Qed.
Lemma law_asinh_taylor_1 a : a <> 0 -> a * (a - arcsinh a) > 0.
Proof.
  intro; assert (apart : arcsinh a <> 0)
    by (intro zero; pose proof (sinh_arcsinh a) as S; rewrite zero, sinh_0 in S; lra).
  pose proof (law_sinh_taylor_1 _ apart) as T; rewrite sinh_arcsinh in T; pose proof (pow2_ge_0 (a - arcsinh a)); lra.
Qed.
